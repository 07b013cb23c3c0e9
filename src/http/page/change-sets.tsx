import type { VNode } from "preact";
import type { changeSetDiff, listChangeSets, reviewChangeSet } from "../../backend/changesets/operations.ts";
import { ONCE, useOperation } from "./hooks.ts";
import { ago, Badge, Diff, Lines, Panel, Problem, Row, type Tone } from "./parts.tsx";

const TONES: Record<string, Tone> = {
  implementing: "busy",
  reviewing: "warn",
  awaiting_human_approval: "warn",
  changes_requested: "warn",
  approved: "good",
  conflict_detected: "bad",
  escalated: "bad",
};

export function ChangeSets(): VNode {
  const loaded = useOperation<typeof listChangeSets>("list_change_sets", { active: true });
  return (
    <Panel
      title="ChangeSets"
      loaded={loaded}
      empty={
        <>
          None is active. Start a branch with its own task: <code>agent-handoff new "…"</code>
        </>
      }
    >
      {(changeSets) => (
        <ul class="rows">
          {changeSets.map(({ id, title, description, status, source_branch, target_branch, updated_at }) => (
            <Row
              key={id}
              title={title}
              facts={[`${source_branch} → ${target_branch}`, id, ago(updated_at)]}
              badge={<Badge tone={TONES[status] ?? "quiet"}>{status}</Badge>}
            >
              {description && <p>{description}</p>}
              <Review key={updated_at} id={id} />
            </Row>
          ))}
        </ul>
      )}
    </Panel>
  );
}

/** It runs git and check-state, so it loads only when the row is opened or the record changes. */
function Review({ id }: { id: string }): VNode {
  const review = useOperation<typeof reviewChangeSet>("review_change_set", { id }, ONCE);
  const change = useOperation<typeof changeSetDiff>("change_set_diff", { id }, ONCE);
  const { obstacles, check_runs, review_comments, items } = review.data ?? {};
  return (
    <>
      <Problem text={review.error ?? change.error} />
      <Lines label="In the way of approval" lines={obstacles} />
      <Lines label="Items" lines={items?.map(({ claim, standing }) => `${claim}: ${standing}`)} />
      <Lines label="Checks" lines={check_runs?.map(({ name, status }) => `${name}: ${status}`)} />
      <Lines
        label="Open comments"
        lines={review_comments?.filter(({ resolved }) => !resolved).map(({ severity, body }) => `${severity}: ${body}`)}
      />
      <Diff patch={change.data?.diff} />
    </>
  );
}
