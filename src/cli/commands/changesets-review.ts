import { createInterface } from "node:readline/promises";
import { carryChangeSet } from "../../backend/changesets/carry.ts";
import { addReviewComment, resolveReviewComment } from "../../backend/changesets/comments.ts";
import { SEVERITIES } from "../../backend/changesets/model.ts";
import { approveChangeSet, listApprovals, moveChangeSet } from "../../backend/changesets/move-operations.ts";
import { changeSetDiff, listChangeSets, reviewChangeSet } from "../../backend/changesets/operations.ts";
import { hasFailure, requireClear } from "../../backend/changesets/review.ts";
import type { Call } from "../../backend/operations/operation.ts";
import { HEADLESS_HOSTS, RIGHTS } from "../../hosts/launch/types.ts";
import { loginName } from "../../kit/edit/items.ts";
import { KitError } from "../../system/errors.ts";
import { printable } from "../../system/text.ts";
import type { Command } from "../frame/command.ts";
import type { Io } from "../frame/io.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { movedOutcome, reviewText } from "./changesets-text.ts";
import { paragraphs } from "./layout.ts";

export function whoActs({ env }: Io): string {
  return env.AGENT_HANDOFF_AGENT || loginName();
}

const review = defineBackendCommand({
  name: "changeset review",
  isPreApproved: true,
  usage: "[ID]",
  details: "Without ID, every ChangeSet that is in review. Exits 1 if a check fails or a comment blocks.",
  options: { diff: { help: "Show the committed change too" } },
  async run({ args: [given], options, call }) {
    const ids = given ? [given] : (await call(listChangeSets, { status: "reviewing" })).map(({ id }) => id);
    const reviews = [];
    for (const id of ids) {
      const { diff, truncated } = options.diff ? await call(changeSetDiff, { id }) : {};
      reviews.push({ ...(await call(reviewChangeSet, { id })), diff, truncated });
    }
    const texts = reviews.flatMap((each) => [
      each.diff,
      each.truncated && "(The diff is cut at 4 MB.)",
      reviewText(each),
    ]);
    return {
      json: given ? reviews[0] : reviews,
      text: paragraphs(...texts) || "No ChangeSet is in review.",
      exitCode: reviews.some(hasFailure) ? 1 : 0,
    };
  },
});

const approve = defineBackendCommand({
  name: "changeset approve",
  usage: "<ID>",
  details: "Shows the review and asks first. The approval is of one commit, and is void once the branch moves.",
  options: { yes: { short: "y", help: "Do not ask" } },
  async run({ args: [id = ""], options, io, call }) {
    const commit = options.yes ? undefined : await confirmedCommit(io, call, id);
    return movedOutcome(await call(approveChangeSet, { id, commit, by: whoActs(io) }));
  },
});

/** The commit that a person has seen and said yes to. */
async function confirmedCommit(io: Io, call: Call, id: string): Promise<string> {
  const seen = await call(reviewChangeSet, { id });
  const request = (await call(listApprovals, { id })).find(({ decision }) => decision === null);
  // Nothing to ask about: the operation refuses it, and says why.
  if (seen.status !== "reviewing" && !request) return seen.head_commit;
  requireClear(seen, "approved");
  if (!io.isInteractive()) throw new KitError("usage", "There is no terminal to ask on. Add --yes to approve.");
  io.stderr(`${printable(reviewText(seen))}\n`);
  const question =
    request?.trigger === "merge" ? `Merge ${seen.id} into ${seen.target_branch}?` : `Approve ${seen.id}?`;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((settle) => terminal.on("close", () => settle("")));
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => ""), closed]);
  terminal.close();
  if (/^y(es)?$/i.test(answer.trim())) return seen.head_commit;
  throw new KitError("refused", `${seen.id} was not approved, and is as it was.`);
}

const comment = defineBackendCommand({
  name: "changeset comment",
  isPreApproved: true,
  usage: "<ID> [TEXT]",
  options: {
    severity: { value: "LEVEL", choices: SEVERITIES, help: "Blocking stops approval; default: advisory" },
    file: { value: "PATH", help: "The file that it is about" },
    line: { value: "N", number: true, help: "The line in that file" },
    resolve: { value: "COMMENT", help: "Instead of adding one, mark this comment as dealt with" },
  },
  async run({ args: [id = "", body], options: { severity, file, line, resolve }, io, call }) {
    if (body !== undefined && resolve === undefined) {
      const input = { id, body, severity, filePath: file, lineNumber: line, authorAgent: whoActs(io) };
      const added = await call(addReviewComment, input);
      return { json: added, text: added.id };
    }
    if (body !== undefined || resolve === undefined) {
      throw new KitError("usage", "Give either the comment's TEXT or --resolve COMMENT.");
    }
    const resolved = await call(resolveReviewComment, { id, commentId: resolve, resolvedBy: whoActs(io) });
    return { json: resolved, text: `${resolved.id}  resolved` };
  },
});

const requestChanges = defineBackendCommand({
  name: "changeset request-changes",
  isPreApproved: true,
  usage: "<ID> [TEXT]",
  details: "TEXT becomes a blocking comment. The fourth request escalates the ChangeSet, which ends its review.",
  async run({ args: [id = "", reason], io, call }) {
    return movedOutcome(await call(moveChangeSet, { id, trigger: "request_changes", reason, by: whoActs(io) }));
  },
});

const carry = defineBackendCommand({
  name: "changeset carry",
  isLocal: true,
  usage: "<ID>",
  details:
    "The work is committed on the ChangeSet's branch, and the reviewer's comments go back until it approves. Exits 0 if\n" +
    "all that is left is your own `approve`. After an interruption, run it again.",
  options: {
    agent: { value: "HOST", choices: HEADLESS_HOSTS, required: true, help: "The agent CLI that implements" },
    reviewer: { value: "HOST", choices: HEADLESS_HOSTS, required: true, help: "The agent CLI that reviews" },
    check: { value: "CMD", many: true, help: "Must pass before each review, and verifies the items that have it" },
    verify: { help: "Take the items' own VERIFY commands as checks" },
    rounds: { value: "N", number: true, help: "Stop after this many reviews (default: 3)" },
    rights: { value: "LEVEL", choices: RIGHTS, help: "What the implementer may do; default: edit" },
    timeout: { value: "S", number: true, help: "Seconds that each job's agent may work (default: 1800)" },
  },
  async run({ args: [id = ""], options: { agent, reviewer, check, verify, rounds, rights, timeout }, call }) {
    const timeoutMs = timeout && Math.round(timeout * 1000);
    const carried = await call(carryChangeSet, { id, agent, reviewer, check, verify, rounds, rights, timeoutMs });
    const { error, obstacles } = carried;
    const exitCode = error || obstacles.length > 0 ? 1 : 0;
    return { json: carried, text: reviewText(carried), remarks: error ? [error] : [], exitCode };
  },
});

export const REVIEW_COMMANDS: Command[] = [carry, review, approve, comment, requestChanges];
