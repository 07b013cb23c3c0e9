import { exportChangeSet } from "../../backend/changesets/export.ts";
import { STATUSES, type Status } from "../../backend/changesets/model.ts";
import { moveChangeSet, submitChangeSet } from "../../backend/changesets/move-operations.ts";
import { listChangeSets, showChangeSet } from "../../backend/changesets/operations.ts";
import type { Call } from "../../backend/operations/operation.ts";
import type { Command, CommandOutput } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { changeSetImportIssue, changeSetNew } from "./changesets-new.ts";
import { REVIEW_COMMANDS, whoActs } from "./changesets-review.ts";
import { changeSetTable, changeSetText, movedOutcome } from "./changesets-text.ts";

const list = defineBackendCommand({
  name: "changeset list",
  options: {
    all: { help: "Include the merged and the abandoned" },
    status: { value: "STATUS", choices: STATUSES, help: "Only these" },
  },
  run: ({ options: { all, status }, call }) => listing(call, { status, active: !all && !status }),
});

const status = defineBackendCommand({
  name: "changeset status",
  usage: "[ID]",
  details: "For the state of the current task, use `agent-handoff resume`.",
  async run({ args: [id], call }) {
    if (id === undefined) return listing(call, {});
    const changeSet = await call(showChangeSet, { id });
    return { json: changeSet, text: changeSetText(changeSet) };
  },
});

const submit = defineBackendCommand({
  name: "changeset submit",
  usage: "<ID>",
  details: "It commits the task's state files. Other uncommitted work stops it, unless --commit is given.",
  options: { commit: { help: "Commit everything in the worktree, under the ChangeSet's title" } },
  run: async ({ args: [id = ""], options, io, call }) =>
    movedOutcome(await call(submitChangeSet, { id, commitAll: options.commit, by: whoActs(io) })),
});

const merge = defineBackendCommand({
  name: "changeset merge",
  usage: "<ID>",
  details: "Archives the task, and makes a merge commit. A conflict or a dirty target changes nothing in git.",
  run: async ({ args: [id = ""], io, call }) =>
    movedOutcome(await call(moveChangeSet, { id, trigger: "merge", by: whoActs(io) })),
});

const exportCommand = defineBackendCommand({
  name: "changeset export",
  usage: "<ID>",
  details: "Prints the pull request's address. It needs GH_TOKEN or `gh auth login`, where the repository is.",
  options: {
    remote: { value: "NAME", help: "The git remote (default: origin)" },
    draft: { help: "Open a draft, which needs no approval" },
    "dry-run": { help: "Only print the pull request's text" },
  },
  async run({ args: [id = ""], options: { remote, draft, "dry-run": dryRun }, call }) {
    const exported = await call(exportChangeSet, { id, remote, draft, dryRun });
    return { json: exported, text: dryRun ? exported.body : (exported.github_pr_url ?? "") };
  },
});

const abandon = defineBackendCommand({
  name: "changeset abandon",
  usage: "<ID>",
  details: "The branch stays, and so does a worktree that holds changes.",
  options: { why: { value: "TEXT", help: "The reason, for the record" } },
  run: async ({ args: [id = ""], options, io, call }) =>
    movedOutcome(await call(moveChangeSet, { id, trigger: "abandon", reason: options.why, by: whoActs(io) })),
});

export const commands: Command[] = [
  changeSetNew,
  changeSetImportIssue,
  list,
  status,
  submit,
  ...REVIEW_COMMANDS,
  merge,
  exportCommand,
  abandon,
];

async function listing(call: Call, filter: { status?: Status; active?: boolean }): Promise<CommandOutput> {
  const changeSets = await call(listChangeSets, filter);
  const kind = filter.status ?? (filter.active ? "active" : undefined);
  const none = `No ${kind ? `${kind} ` : ""}ChangeSets. Start one with \`agent-handoff new TITLE\`.`;
  return { json: changeSets, text: changeSets.length > 0 ? changeSetTable(changeSets) : none };
}
