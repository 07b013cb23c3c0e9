import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { KitError, reasonOf } from "../../system/errors.ts";
import { writeFileAtomic } from "../../system/files.ts";
import { isBatchFile } from "../../system/find-program.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { planLaunch, withoutParentSession } from "../launch/plan.ts";
import { createOutputReader } from "../launch/reader.ts";
import { type HeadlessHost, isHeadlessHost } from "../launch/types.ts";
import type { Handover } from "./handover.ts";
import type { Opened, SuccessorPlace } from "./places.ts";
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
      const { exitCode, signal } = await ended(start(target, args, handover.cwd, ownEnv, "inherit"));
      return { failure: exitCode === 0 ? undefined : `it ended with ${signal ?? `exit code ${exitCode}`}` };
    },
  };
}

/** For a script: the agent works until its turn ends, with the rights that a job has by default. */
export function headlessPlace(env: NodeJS.ProcessEnv): SuccessorPlace {
  return {
    id: "headless",
    label: "a run without a terminal",
    check: hostOf,
    open: (target, handover) => withScratchFolder("transfer-", (scratch) => runTurn(target, handover, env, scratch)),
  };
}

async function runTurn(
  target: Successor,
  { prompt, cwd, root }: Handover,
  env: NodeJS.ProcessEnv,
  scratch: string,
): Promise<Opened> {
  const host = hostOf(target);
  const plan = planLaunch(host, { prompt, cwd, env, scratch, writable: [root] });
  for (const [path, content] of Object.entries(plan.files)) writeFileAtomic(path, content);
  const reader = createOutputReader(host);
  const child = start(target, plan.args, cwd, plan.env, "pipe");
  child.stdout?.on("data", reader.stdout);
  child.stderr?.on("data", reader.stderr);
  // If it stops reading early, its output says why.
  child.stdin?.on("error", () => {}).end(plan.stdin);
  // The report holds only the usage, which a transfer does not show.
  const { reply, reason } = reader.finish(await ended(child));
  return { reply, failure: reason };
}

function hostOf({ kind }: Successor): HeadlessHost {
  if (isHeadlessHost(kind.id)) return kind.id;
  throw new KitError("usage", `${kind.name} needs a terminal. Run this in one, or add --split or --tab.`);
}

function start(
  { program }: Successor,
  args: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
  stdio: StdioOptions,
): ChildProcess {
  if (!isBatchFile(program)) return spawn(program, args, { cwd, env, stdio });
  return spawn([program, ...args].map((word) => `"${word}"`).join(" "), { cwd, env, stdio, shell: true });
}

/** Ctrl-C reaches the agent from the terminal and is its to answer. A request to end is passed on. */
async function ended(child: ChildProcess): Promise<{ exitCode: number | null; signal: string | null }> {
  const ignore = (): void => {};
  const forward = (): boolean => child.kill();
  process.on("SIGINT", ignore).on("SIGTERM", forward);
  try {
    const [exitCode, signal] = await once(child, "close");
    return { exitCode, signal };
  } catch (error) {
    throw new KitError("unavailable", `Cannot start ${child.spawnfile}: ${reasonOf(error)}. Reinstall that agent.`);
  } finally {
    process.off("SIGINT", ignore).off("SIGTERM", forward);
  }
}
