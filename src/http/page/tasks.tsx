import type { VNode } from "preact";
import type { TaskView } from "../task-overview.ts";
import type { Loaded } from "./hooks.ts";
import { ago, Badge, Panel, type Tone, Words } from "./parts.tsx";

type Item = TaskView["items"][number];

const MARKERS: Record<Item["marker"], string> = {
  verified: "[x]",
  completed: "[~]",
  pending: "[ ]",
  assumption: "[?]",
  other: "[·]",
};

/** An `[x]` goes by its standing, and never by its marker alone. */
const LABELS: Record<Item["marker"] | NonNullable<Item["standing"]> | "failed", [string, Tone]> = {
  fresh: ["verified", "good"],
  drifted: ["verified, other files changed", "good"],
  stale: ["stale", "warn"],
  unchecked: ["passed, age unknown", "warn"],
  attested: ["attested", "busy"],
  reported: ["reported", "warn"],
  unsupported: ["unsupported", "bad"],
  verified: ["claimed", "warn"],
  completed: ["not verified", "warn"],
  pending: ["pending", "quiet"],
  assumption: ["assumption", "warn"],
  failed: ["last run failed", "bad"],
  other: ["unknown marker", "bad"],
};

export const GRADE_TONES: Record<NonNullable<Item["grade"]>, Tone> = {
  proven: "good",
  passed: "quiet",
  attested: "busy",
  waived: "warn",
};

/** A grade is the badge only while the pass still holds. Otherwise what is wrong with it is. */
function labelOf({ marker, standing, grade, lastFailure }: Item): [string, Tone] {
  const holds = standing === "fresh" || standing === "drifted" || standing === "attested";
  return grade && holds ? [grade, GRADE_TONES[grade]] : LABELS[standing ?? (lastFailure ? "failed" : marker)];
}

export function Tasks({ loaded }: { loaded: Loaded<TaskView[]> }): VNode {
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

function Task({ task, isNamed }: { task: TaskView; isNamed: boolean }): VNode {
  const { name, goal, nextStep, blockers, items, problems } = task;
  const verified = items.filter(({ standing }) => standing === "fresh" || standing === "drifted").length;
  const grades = Object.keys(GRADE_TONES).flatMap((grade) => {
    const count = items.filter((item) => labelOf(item)[0] === grade).length;
    return count > 0 ? `${count} ${grade}` : [];
  });
  return (
    <article class="task">
      <h3>{goal ?? name}</h3>
      <p class="facts">
        {isNamed && `${name} · `}
        {items.length > 0 ? `${verified} of ${items.length} verified on this code` : "No items yet"}
        {grades.length > 0 && ` · ${grades.join(", ")}`}
      </p>
      {problems.map((problem) => (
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
  const { number, marker, claim, verifyStep, evidence, lastFailure, problems } = item;
  const [label, tone] = labelOf(item);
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
          <Words text={claim} />
        </span>
        <Badge tone={tone}>{label}</Badge>
        <Grade item={item} />
        {[...evidence.filter(({ id }) => id !== lastFailure?.id), ...(lastFailure ? [lastFailure] : [])].map(
          (entry) => (
            <EvidenceLine key={entry.id} entry={entry} />
          ),
        )}
        {verifyStep && marker !== "verified" && (
          <span class="facts">
            To verify: <code>{verifyStep}</code>
          </span>
        )}
        {problems.map((problem) => (
          <span class="facts warn" key={problem}>
            <Words text={problem} />
          </span>
        ))}
      </div>
    </li>
  );
}

function Grade({ item: { grade, standing, gradeReason, flips, moreFlips = 0, waivers = [] } }: { item: Item }): VNode {
  const tests = [...(flips ?? []), ...(moreFlips > 0 ? [`and ${moreFlips} more`] : [])].join(", ");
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

function EvidenceLine({ entry }: { entry: Item["evidence"][number] }): VNode {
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
