import * as z from "zod";
import { clipBytes } from "../../system/text.ts";
import { defineOperation } from "../operations/operation.ts";
import { actorOf, reachChangeSet, readChangeSet, tendChangeSet } from "./access.ts";
import { diffOf, headOf } from "./branches.ts";
import { saveCheckRun } from "./check-runs.ts";
import { createChangeSet, newChangeSetInput } from "./create.ts";
import { FINAL } from "./lifecycle.ts";
import { type ChangeSet, changeSetView, checkRunView, idInput, nameInput, reviewView, STATUSES } from "./model.ts";
import { reviewOf } from "./review.ts";

const MOST_DIFF_BYTES = 4 * 1024 * 1024;

export const newChangeSet = defineOperation({
  name: "create_change_set",
  description: "Start a ChangeSet: a branch, a worktree and a named task.",
  routes: ["", "/quick-create", "/from-github-issue"].map((path) => ({
    method: "POST",
    path: `/change-sets${path}`,
    status: 201,
  })),
  input: newChangeSetInput,
  output: changeSetView,
  run: createChangeSet,
});

export const listChangeSets = defineOperation({
  name: "list_change_sets",
  description: "List ChangeSets, newest first. `active` leaves out the merged and abandoned.",
  readOnly: true,
  routes: [{ method: "GET", path: "/change-sets" }],
  input: z.strictObject({ status: z.enum(STATUSES).optional(), active: z.boolean().optional() }),
  output: z.array(changeSetView),
  async run(context, { status, active }) {
    const store = await context.store();
    const found: ChangeSet[] = [];
    for (const row of await store.query<ChangeSet>("SELECT * FROM change_sets ORDER BY seq DESC")) {
      found.push(await tendChangeSet(store, row));
    }
    return found.filter((each) => (status ?? each.status) === each.status && !(active && FINAL.includes(each.status)));
  },
});

export const showChangeSet = defineOperation({
  name: "get_change_set",
  description: "One ChangeSet.",
  readOnly: true,
  routes: [{ method: "GET", path: "/change-sets/:id" }],
  input: idInput,
  output: changeSetView,
  run: (context, { id }) => readChangeSet(context, id),
});

export const reviewChangeSet = defineOperation({
  name: "review_change_set",
  description: "A ChangeSet with its comments, check runs and items, and what stands in the way of approval.",
  readOnly: true,
  input: idInput,
  output: reviewView,
  run: async (context, { id }) => reviewOf(context, await reachChangeSet(context, id)),
});

export const changeSetDiff = defineOperation({
  name: "change_set_diff",
  description: "What a ChangeSet's commits change, against its target branch.",
  readOnly: true,
  routes: [{ method: "GET", path: "/change-sets/:id/diff" }],
  input: idInput,
  output: z.object({ diff: z.string(), truncated: z.boolean() }),
  async run(context, { id }) {
    const whole = await diffOf(await reachChangeSet(context, id));
    const diff = clipBytes(whole, MOST_DIFF_BYTES);
    return { diff: diff && `${diff}\n`, truncated: diff !== whole };
  },
});

export const listCheckRuns = defineOperation({
  name: "list_check_runs",
  description: "The checks on a ChangeSet's latest commit.",
  readOnly: true,
  routes: [{ method: "GET", path: "/change-sets/:id/check-runs" }],
  input: idInput,
  output: z.array(checkRunView),
  run: async (context, { id }) => (await reviewOf(context, await reachChangeSet(context, id))).check_runs,
});

export const reportCheckRun = defineOperation({
  name: "report_check_run",
  description: "Report a check, such as a CI job, on a ChangeSet's commit (default: its latest).",
  routes: [{ method: "POST", path: "/change-sets/:id/check-runs", status: 201 }],
  input: idInput.extend({
    name: nameInput,
    status: checkRunView.shape.status,
    output: z.string().max(65_536).default(""),
    commit: z.hex().toLowerCase().min(40).max(64).optional(),
  }),
  output: checkRunView,
  async run(context, { id, commit: given, ...run }) {
    const changeSet = await reachChangeSet(context, id);
    const commit = given ?? (await headOf(changeSet));
    await (await context.store()).transaction(async (transaction) => {
      await saveCheckRun(transaction, changeSet.id, commit, run);
      const data = { name: run.name, status: run.status, commit };
      await transaction.record({ type: "changeset_checked", subject: changeSet.id, actor: actorOf(context), data });
    });
    return run;
  },
});
