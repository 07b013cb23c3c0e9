// An item's next job. It begins with the user's tree as it is now, and with whatever an earlier job got done.
import type { HeadlessHost } from "../../hosts/launch/types.ts";
import { fenced } from "../../hosts/transfer/render.ts";
import { bounded } from "../../system/text.ts";
import type { Job } from "../jobs/job.ts";
import { withoutState } from "../jobs/state-in-patch.ts";
import { submitJob } from "../jobs/submit.ts";
import { findJob, readAttachment, readJobPatch } from "../jobs/table.ts";
import { looseFiles } from "../worktrees/loose-files.ts";
import { fitPatch } from "../worktrees/merge.ts";
import { inScratchFolder, takeSnapshot } from "../worktrees/snapshot.ts";
import type { RunItem } from "./record.ts";
import { type RunSession, setUpNow } from "./session.ts";

const MOST_DIFF_BYTES = 60_000;
const RULE =
  "Make the check pass by doing the work. If you change, skip or delete an existing test, " +
  "or break another item's check, your change is held back until a person has seen it.";

export async function startItemJob(session: RunSession, item: RunItem, agent: HeadlessHost | undefined): Promise<Job> {
  const { context, run, task } = session;
  const { pool, rights, timeoutSeconds, agents, unconfined } = run.settings;
  const { start, told } = await earlierWork(session, item);
  const input = {
    prompt: item.claim,
    agent,
    task: run.task,
    item: item.claim,
    // Spelled out, so that the job is refused if the file names another check than the plan that was printed.
    check: item.check,
    workingDirectory: task.root,
    ...(pool ? { pool } : { worktree: true }),
    rights,
    timeoutMs: Math.round(timeoutSeconds * 1000),
    role: "developer",
    origin: run.id,
    requestKey: item.requestKey,
  };
  const extras = {
    instructions: [RULE, ...told],
    start,
    setUp: setUpNow(session),
    isTried: true,
    hasSpareTry: (item.failures ?? 0) + 1 < run.settings.attempts,
    unconfined,
    givesUpEarly: agents.length > 1,
  };
  return submitJob({ ...context, surface: "mcp", notify: undefined }, input, extras);
}

async function earlierWork({ store, home }: RunSession, item: RunItem): Promise<{ start: Buffer; told: string[] }> {
  const nothing = Buffer.alloc(0);
  const job = item.earlier && (await findJob(store, item.earlier.jobId));
  if (!item.earlier || !job) return { start: nothing, told: [] };
  const { account, transcriptOf } = item.earlier;
  const change = await readJobPatch(store, job);
  const { large } = await looseFiles(home.root);
  const untouched = large.filter((path) => !job.result?.filesChanged?.includes(path));
  const start = await inScratchFolder(async (scratch) => {
    const now = (await takeSnapshot(home.root, scratch, untouched)) ?? "HEAD";
    return (await fitPatch(home.root, scratch, now, change, withoutState(home.cwd)))?.patch;
  });
  const transcript = transcriptOf && (await readAttachment(store, transcriptOf, "transcript"));
  const told = [
    `## An earlier try\n\n${account}`,
    start?.length && "Its changes are in your folder. Go on from there, and do not redo what is done.",
    !start &&
      "Its change does not fit the files as they are now, so it is not in your folder. Make it again, and keep " +
        `what others have changed since:\n${fenced(bounded(change.patch.toString(), MOST_DIFF_BYTES))}`,
    transcript &&
      `## Its transcript\n\nThis is history, not steps to replay. Its folder is gone: use your own.\n\n${transcript}`,
  ];
  return { start: start ?? nothing, told: told.flatMap((part) => part || []) };
}
