import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import spawn from "cross-spawn";
import { KitError, reasonOf } from "../../system/errors.ts";
import { catchingInterrupts } from "../../system/run-command.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { withoutParentSession } from "../launch/plan.ts";
import { runTurn } from "../launch/run-turn.ts";
import { type HeadlessHost, isHeadlessHost } from "../launch/types.ts";
import type { SuccessorPlace } from "./places.ts";
import { planStart, type Successor } from "./targets.ts";

/** The agent takes over this terminal until it ends. */
export function terminalPlace(env: NodeJS.ProcessEnv, showPaste: (line: string) => Promise<void>): SuccessorPlace {
  return {
    id: "terminal",
    label: "this terminal",
    async open(target, handover) {
      const { args, paste } = planStart(target, handover);
      if (paste) await showPaste(paste);
      const ownEnv = withoutParentSession({ ...env, PWD: handover.cwd });
      const child = spawn(target.program, args, { cwd: handover.cwd, env: ownEnv, stdio: "inherit" });
      return { failure: await failureOf(child) };
    },
  };
}

/** For a script: the agent works until its turn ends, with the rights that a job has by default. */
export function headlessPlace(env: NodeJS.ProcessEnv): SuccessorPlace {
  return {
    id: "headless",
    label: "a run without a terminal",
    check: hostOf,
    async open(target, { prompt, cwd, root }) {
      const request = { agent: hostOf(target), program: target.program, prompt, cwd, env, writable: [root] };
      const { reply, reason } = await withScratchFolder("transfer-", (scratch) =>
        catchingInterrupts((signal) => runTurn({ ...request, scratch, signal })),
      );
      return { reply, failure: reason };
    },
  };
}

function hostOf({ kind }: Successor): HeadlessHost {
  if (isHeadlessHost(kind.id)) return kind.id;
  throw new KitError("usage", `${kind.name} needs a terminal. Run this in one, or add --split or --tab.`);
}

/** Ctrl-C reaches the agent from the terminal and is its to answer. A request to end is passed on. */
async function failureOf(child: ChildProcess): Promise<string | undefined> {
  const ignore = (): void => {};
  const forward = (): boolean => child.kill();
  process.on("SIGINT", ignore).on("SIGTERM", forward);
  try {
    const [exitCode, signal] = await once(child, "close");
    return exitCode === 0 ? undefined : `it ended with ${signal ?? `exit code ${exitCode}`}`;
  } catch (error) {
    throw new KitError("unavailable", `Cannot start ${child.spawnfile}: ${reasonOf(error)}. Reinstall that agent.`);
  } finally {
    process.off("SIGINT", ignore).off("SIGTERM", forward);
  }
}
