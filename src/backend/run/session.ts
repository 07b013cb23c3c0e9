import type { Task } from "../../kit/state/find.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import { oneAtATime } from "../../system/waiting.ts";
import type { SetUp } from "../jobs/job.ts";
import { type Notice, notifyPerson } from "../jobs/notify.ts";
import { outlastingOutage } from "../jobs/outage.ts";
import { type Home, setUpFrom } from "../jobs/set-up.ts";
import type { Context } from "../operations/operation.ts";
import type { Store } from "../store/store.ts";
import { type Run, type RunItem, saveRun } from "./record.ts";

interface Ground {
  context: Context;
  store: Store;
  task: Task;
  home: Home;
  run: Run;
  setUp: SetUp | undefined;
}

/** One process's hold on a run. */
export interface RunSession extends Ground {
  /** Aborts when no agent may go on: at `--until`, or with the context's signal. */
  stop: AbortController;
  /** The user's tree changes by one item at a time, and no job starts from it meanwhile. */
  inTree<Result>(work: () => Promise<Result>): Promise<Result>;
  save(item?: RunItem): Promise<void>;
  /** A reason and a command belong to one state, so a change of state clears them. */
  update(item: RunItem, change: Partial<RunItem>): Promise<void>;
  /** Notifies the person, in order. The work need not wait for it. */
  tell(event: Notice["event"], message: string, command?: string): Promise<void>;
}

export function openSession(ground: Ground): RunSession {
  const { context, store, task, run } = ground;
  const [saving, notifying] = [oneAtATime(), oneAtATime()];
  const session: RunSession = {
    ...ground,
    stop: new AbortController(),
    inTree: oneAtATime(),
    save: (item) =>
      saving(() => outlastingOutage(() => store.transaction((transaction) => saveRun(transaction, run, item)))),
    tell: (event, message, command) =>
      notifying(() => notifyPerson(context, { event, message, command, project: task.root })),
    async update(item, change) {
      const before = lineOf(item);
      Object.assign(item, change.state && { reason: undefined, command: undefined }, change);
      const line = lineOf(item);
      const verified = run.items.filter(({ state }) => state === "verified").length;
      await session.save(item);
      if (line === before || (item.state === "working" && !item.jobId)) return;
      context.notify?.(`[${verified}/${run.items.length}] ${line}${item.command ? ` Next: ${item.command}` : ""}`);
      if (item.state === "held" || item.state === "failed") void session.tell("needs-person", line, item.command);
    },
  };
  return session;
}

/** The user's installed packages, which worktrees copy, are behind once an item has changed the dependencies. */
export function setUpNow({ setUp, run }: RunSession): SetUp | undefined {
  return setUp ?? setUpFrom(run.items.flatMap(({ installs = [] }) => installs));
}

function lineOf({ number, claim, state, agent, jobId, grade, reason }: RunItem): string {
  const detail = state === "working" ? jobId && `${agent ?? "pool"}, ${jobId}` : state === "verified" && grade;
  const head = `Item ${number} "${oneLine(claim, 50)}": ${state}${detail ? ` (${detail})` : ""}.`;
  return redactSecrets(reason ? `${head} ${oneLine(reason, 400)}` : head);
}
