import type { VNode } from "preact";
import type { ChangeSetView } from "../../backend/changesets/model.ts";
import type { changeSetDiff, reviewChangeSet } from "../../backend/changesets/operations.ts";
import { Diff } from "./diff.tsx";
import { GIT_PACE, type Loaded, type Pace, useOperation } from "./hooks.ts";
import { ago, Badge, Lines, Problem, Row, RowsPanel, type Tone } from "./parts.tsx";

const TONES: Record<string, Tone> = {
  implementing: "busy",
  reviewing: "warn",
  awaiting_human_approval: "warn",
  changes_requested: "warn",
  approved: "good",
  conflict_detected: "bad",
  escalated: "bad",
};

/** With a pull request, each review also counts against GitHub's rate limit. */
const GITHUB_PACE: Pace = { soonestMs: 10_000, latestMs: 30_000 };

export function ChangeSets({ loaded }: { loaded: Loaded<ChangeSetView[]> }): VNode {
  return (
    <RowsPanel
      title="ChangeSets"
      loaded={loaded}
      empty='None is active. Start a branch with its own task: `agent-handoff new "…"`'
    >
      {({ id, title, description, status, source_branch, target_branch, updated_at, github_pr_url }) => (
        <Row
          key={id}
          title={title}
          facts={[`${source_branch} → ${target_branch}`, id, ago(updated_at)]}
          badge={<Badge tone={TONES[status] ?? "quiet"}>{status}</Badge>}
        >
          {description && <p>{description}</p>}
          <Review key={updated_at} id={id} pace={github_pr_url ? GITHUB_PACE : GIT_PACE} />
        </Row>
      )}
    </RowsPanel>
  );
}

function Review({ id, pace }: { id: string; pace: Pace }): VNode {
  const review = useOperation<typeof reviewChangeSet>("review_change_set", { id }, pace);
  const change = useOperation<typeof changeSetDiff>("change_set_diff", { id }, GIT_PACE);
  const { obstacles, check_runs, review_comments, items, notes } = review.data ?? {};
  return (
    <>
      <Problem text={(review.error ?? change.error)?.message} />
      <Lines label="In the way of approval" lines={obstacles} />
      <Lines label="Items" lines={items?.map(({ claim, standing }) => `${claim}: ${standing}`)} />
      <Lines label="Checks" lines={check_runs?.map(({ name, status }) => `${name}: ${status}`)} />
      <Lines
        label="Open comments"
        lines={review_comments?.filter(({ resolved }) => !resolved).map(({ severity, body }) => `${severity}: ${body}`)}
      />
      <Lines label="Notes" lines={notes} />
      <Diff patch={change.data?.diff} isCut={change.data?.truncated} />
    </>
  );
}
