import type { VNode } from "preact";
import type { EntryView, TaskDetail } from "../../backend/status/task-detail.ts";
import type { Loaded } from "./hooks.ts";
import { ago, Badge, Panel, type Tone, Words } from "./parts.tsx";

type Item = TaskDetail["items"][number];

const MARKERS: Record<Item["marker"], string> = {
  verified: "[x]",
  completed: "[~]",
  pending: "[ ]",
  assumption: "[?]",
  other: "[·]",
};

export const STATUS_TONES: Record<Item["status"], Tone> = {
  proven: "good",
  passed: "quiet",
  attested: "busy",
  waived: "warn",
  stale: "warn",
  unsupported: "bad",
  reported: "warn",
  failing: "bad",
  written: "warn",
  pending: "quiet",
  assumed: "warn",
  unknown: "bad",
};

export function Tasks({ loaded }: { loaded: Loaded<TaskDetail[]> }): VNode {
  return (
    <Panel
      title="Task"
      loaded={loaded}
      empty={
        <>
          No task yet. Start one with <code>agent-handoff init --goal "…"</code>
        </>
      }
    >
      {(tasks) => tasks.map((task) => <Task key={task.name} task={task} isNamed={tasks.length > 1} />)}
    </Panel>
  );
}

function Task({ task, isNamed }: { task: TaskDetail; isNamed: boolean }): VNode {
  const { name, goal, nextStep, summary, progress, blockers, items, problems } = task;
  return (
    <article class="task">
      <h3>{goal ?? name}</h3>
      <p class="facts">
        {isNamed && `${name} · `}
        {summary}
        {items.length < progress.total && ` · the first ${items.length} are shown`}
      </p>
      {problems.map(({ problem }) => (
        <p class="problem" key={problem}>
          <Words text={problem} />
        </p>
      ))}
      <ol class="rows">
        {items.map((item) => (
          <ItemRow key={item.number} item={item} />
        ))}
      </ol>
      {blockers.map((blocker) => (
        <p class="next" key={blocker}>
          <strong>Blocked</strong> {blocker}
        </p>
      ))}
      {nextStep && (
        <p class="next">
          <strong>Next</strong> <Words text={nextStep} />
        </p>
      )}
    </article>
  );
}

function ItemRow({ item }: { item: Item }): VNode {
  const { number, marker, text, status, verify, entries, problems } = item;
  const tone = STATUS_TONES[status];
  return (
    <li class="item">
      <span class="marker">
        <span class="number">{number}</span>{" "}
        <span class={tone} aria-hidden="true">
          {MARKERS[marker]}
        </span>
      </span>
      <div class="headline">
        <span class="title">
          <Words text={text} />
        </span>
        <Badge tone={tone}>{status}</Badge>
        <Grade item={item} />
        {entries.map((entry) => (
          <EvidenceLine key={entry.id} entry={entry} />
        ))}
        {verify && marker !== "verified" && (
          <span class="facts">
            To verify: <code>{verify}</code>
          </span>
        )}
        {problems.map(({ problem }) => (
          <span class="facts warn" key={problem}>
            <Words text={problem} />
          </span>
        ))}
      </div>
    </li>
  );
}

function Grade({
  item: { grade, standing, gradeReason, flips = [], flipCount = 0, waivers = [] },
}: {
  item: Item;
}): VNode {
  const tests = [...flips, ...(flipCount > flips.length ? [`and ${flipCount - flips.length} more`] : [])].join(", ");
  const words = {
    proven: `Fails without the change${tests ? `: ${tests}` : ""}`,
    passed: `Not proven: ${gradeReason}`,
    attested: `Not run: ${gradeReason}`,
    waived: undefined,
  };
  const line = standing !== "stale" && grade && words[grade];
  return (
    <>
      {waivers.map(({ rule, message, reason, decision }) => (
        <span class="facts warn" key={`${rule} ${message}`}>
          Waived{decision && ` in ${decision}`}: “{reason}” <Words text={`It cleared ${rule}: ${message}`} />
        </span>
      ))}
      {line && (
        <span class="facts">
          <Words text={line} />
        </span>
      )}
      {standing === "drifted" && <span class="facts">Files that it does not cover have changed since.</span>}
    </>
  );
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
