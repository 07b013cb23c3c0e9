import type { VNode } from "preact";
import type { RunView } from "../../backend/run/record.ts";
import type { Overview } from "../../backend/status/overview.ts";
import type { EntryView, TaskDetail } from "../../backend/status/task-detail.ts";
import type { Loaded } from "./hooks.ts";
import { ago, Badge, Lines, Panel, Problem, type Tone, Words } from "./parts.tsx";

type ShownItem = TaskDetail["items"][number];
type ShownRunItem = RunView["items"][number];

const MARKERS = { verified: "[x]", completed: "[~]", pending: "[ ]", assumption: "[?]", other: "[·]" };

/** Any other is a warning. */
const TONES: Partial<Record<ShownItem["status"] | ShownRunItem["state"], Tone>> = {
  proven: "good",
  passed: "quiet",
  pending: "quiet",
  limited: "quiet",
  skipped: "quiet",
  attested: "busy",
  working: "busy",
  applying: "busy",
  unsupported: "bad",
  failing: "bad",
  failed: "bad",
  unknown: "bad",
};

export function Tasks({ loaded: { data, error } }: { loaded: Loaded<Overview> }): VNode {
  return (
    <Panel
      title="Task"
      loaded={{ data: data?.tasks, error }}
      empty='No task yet. Start one with `agent-handoff init --goal "…"`'
    >
      {(tasks) => data && tasks.map((task) => <Task key={task.name} task={task} overview={data} />)}
    </Panel>
  );
}

function Task({ task, overview: { tasks, runs, morning } }: { task: TaskDetail; overview: Overview }): VNode {
  const { name, goal, nextStep, summary, progress, items, problems } = task;
  const run = runs.find((each) => each.task === name);
  return (
    <article class="task">
      <h3>{goal ?? name}</h3>
      <p class="facts">
        {tasks.length > 1 && `${name} · `}
        {summary}
        {items.length < progress.total && ` · the first ${items.length} are shown`}
      </p>
      {run && (
        <p class="facts">
          Run {run.runId} is {run.status} · {run.agents.join(", ")} · {ago(run.startedAt)}
        </p>
      )}
      {problems.map(({ problem }) => (
        <Problem key={problem} text={problem} />
      ))}
      {nextStep && (
        <p class="next">
          <strong>Next</strong> <Words text={nextStep} />
        </p>
      )}
      <div class="morning">
        {morning.map(
          ({ task: owner, title, lines }) => owner === name && <Lines key={title} label={title} lines={lines} />,
        )}
      </div>
      <ol class="rows">
        {items.map((item) => (
          <ItemRow key={item.number} item={item} attempt={run?.items.find(({ number }) => number === item.number)} />
        ))}
      </ol>
    </article>
  );
}

/** An `[x]` goes by how it stands on this code, whatever a run said. An open item goes by what the run is doing with it. */
function ItemRow({ item, attempt }: { item: ShownItem; attempt: ShownRunItem | undefined }): VNode {
  const { number, marker, text, status, standing, verify, entries, problems, waivers = [] } = item;
  const inRun = marker !== "verified" && status !== "assumed" && attempt?.state !== "pending" ? attempt : undefined;
  const label = inRun?.state ?? status;
  const tone = TONES[label] ?? "warn";
  const warnings = [
    ...waivers.map(
      ({ rule, message, reason, decision }) =>
        `Waived${decision ? ` in ${decision}` : ""}: “${reason}” It cleared ${rule}: ${message}`,
    ),
    ...problems.map(({ problem }) => problem),
  ];
  const facts = [
    describeProof(item),
    standing === "drifted" && "Files that it does not cover have changed since.",
    standing === "unchecked" && "Outside git, its age is unknown.",
    attempt?.jobId && [attempt.agent, attempt.jobId].filter(Boolean).join(" · "),
    (label === "limited" || label === "skipped") && inRun?.reason,
  ];
  return (
    <li class="item">
      <span class="marker">
        <span class="number">{number}</span>{" "}
        <span class={tone} aria-hidden="true">
          {MARKERS[marker]}
        </span>
      </span>
      <div class="headline">
        <Words class="title" text={text} />
        <Badge tone={tone}>{label}</Badge>
        {warnings.map((line) => (
          <Words key={line} class="facts warn" text={line} />
        ))}
        {facts.map((line) => line && <Words key={line} class="facts" text={line} />)}
        {entries.map((entry) => (
          <EvidenceLine key={entry.id} entry={entry} />
        ))}
        {verify && marker !== "verified" && (
          <span class="facts">
            To verify: <code>{verify}</code>
          </span>
        )}
      </div>
    </li>
  );
}

/** Why an item only passed is said above the list. */
function describeProof({ status, gradeReason, flips = [], flipCount = 0 }: ShownItem): string | false {
  const tests = [...flips, ...(flipCount > flips.length ? [`and ${flipCount - flips.length} more`] : [])].join(", ");
  if (status === "proven") return `Fails without the change${tests ? `: ${tests}` : ""}`;
  return status === "attested" && `Not run: ${gradeReason}`;
}

function EvidenceLine({ entry }: { entry: EntryView }): VNode {
  const { id, kind, action, result, outcome, time, attestedBy, output } = entry;
  const facts = [result || outcome, attestedBy && `attested by ${attestedBy}`, time && ago(time)].filter(Boolean);
  const line = (
    <span class={outcome === "failed" ? "bad" : undefined}>
      {id} {outcome === "failed" && "failed: "}
      {kind === "captured" ? <code>{action}</code> : action} · {facts.join(" · ")}
    </span>
  );
  if (!output) return <span class="facts">{line}</span>;
  return (
    <details class="facts">
      <summary>{line}</summary>
      <pre>{output}</pre>
    </details>
  );
}
