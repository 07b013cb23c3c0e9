import type { VNode } from "preact";
import type { listRuns } from "../../backend/run/operations.ts";
import type { RunView } from "../../backend/run/record.ts";
import { useOperation } from "./hooks.ts";
import { ago, Badge, Headline, Panel, type Tone, Words } from "./parts.tsx";
import { STATUS_TONES } from "./tasks.tsx";

type RunItem = RunView["items"][number];

const RUN_TONES: Record<RunView["status"], Tone> = {
  running: "busy",
  interrupted: "warn",
  completed: "good",
  incomplete: "warn",
};

/** In the order shown: what needs a person comes first. */
const STATES: Record<RunItem["state"], [string, Tone]> = {
  asking: ["needs your answer", "warn"],
  held: ["needs you", "warn"],
  failed: ["failed", "bad"],
  working: ["working", "busy"],
  applying: ["applying", "busy"],
  limited: ["waits for a limit", "quiet"],
  skipped: ["skipped", "quiet"],
  pending: ["pending", "quiet"],
  verified: ["verified", "good"],
};
const ORDER = Object.keys(STATES);

/** The latest run of each task. A project that has had none has no such panel. */
export function Runs(): VNode | null {
  // For a run that has ended with items open, each load runs git.
  const { data, error } = useOperation<typeof listRuns>("list_runs", {}, { soonestMs: 1000, latestMs: 5000 });
  const latest = data?.filter((run) => data.find(({ task }) => task === run.task) === run);
  if (!latest?.length) return null;
  return (
    <Panel title="Run" loaded={{ data: latest, error }} empty="">
      {(runs) => runs.map((run) => <Run key={run.runId} run={run} isNamed={runs.length > 1} />)}
    </Panel>
  );
}

function Run({ run, isNamed }: { run: RunView; isNamed: boolean }): VNode {
  const { runId, task, status, agents, startedAt, costUsd, counts, items } = run;
  const sorted = items.toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state));
  const isQuiet = ({ state, reason }: RunItem): boolean => state === "verified" || (state === "pending" && !reason);
  const quiet = sorted.filter(isQuiet);
  const needs = counts.needsPerson > 0 ? `, ${counts.needsPerson} for you` : "";
  return (
    <article class="task">
      <Headline
        title={`${counts.verified} of ${counts.total} verified${needs}`}
        facts={[isNamed && task, agents.join(", "), runId, ago(startedAt), costUsd > 0 && `$${costUsd.toFixed(2)}`]}
        badge={<Badge tone={RUN_TONES[status]}>{status}</Badge>}
      />
      <div class="progress" aria-hidden="true">
        {items.map(({ claim, state }) => (
          <span key={claim} class={STATES[state][1]} />
        ))}
      </div>
      {status === "interrupted" && (
        <p class="facts">
          To go on: <code>agent-handoff run{isNamed && ` --task ${task}`}</code>
        </p>
      )}
      <Items items={sorted.filter((item) => !isQuiet(item))} />
      {quiet.length > 0 && (
        <details class="facts">
          <summary>{quiet.length} verified or pending</summary>
          <Items items={quiet} />
        </details>
      )}
    </article>
  );
}

function Items({ items }: { items: RunItem[] }): VNode {
  return (
    <ul class="rows">
      {items.map(({ number, claim, state, grade, agent, jobId, reason, command }) => {
        const [label, tone] = STATES[state];
        const graded = Object.entries(STATUS_TONES).find(([name]) => state === "verified" && name === grade);
        return (
          <li class="item" key={claim}>
            <span class="marker number">{number}</span>
            <div class="headline">
              <span class="title">
                <Words text={claim} />
              </span>
              <Badge tone={graded?.[1] ?? tone}>{graded?.[0] ?? label}</Badge>
              {jobId && <span class="facts">{[agent, jobId].filter(Boolean).join(" · ")}</span>}
              {reason && (
                <span class={`facts ${tone}`}>
                  <Words text={reason} />
                </span>
              )}
              {command && (
                <span class="facts">
                  <code>{command}</code>
                </span>
              )}
            </div>
          </li>
        );
      })}
    </ul>
  );
}
