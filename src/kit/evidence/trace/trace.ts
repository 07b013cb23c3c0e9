// Sees which files a check's Node and Python processes read, through hooks that its environment loads.
import { accessSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, sep } from "node:path";
import { FOLDERS_VARIABLE, keepingHooks, requireFlag, withNodeHook } from "../../../../bin/trace/inject.cjs";
import { packageRoot } from "../../../system/package.ts";
import { type CommandRequest, type CommandResult, commandLine } from "../../../system/run-command.ts";
import { readTrace, type Trace } from "./records.ts";

export type { Trace };

export interface Tracing extends Pick<CommandRequest, "command" | "env"> {
  /** Call it once the command has ended, or failed to start. */
  finish(): Trace;
}

/** Other programs load these files, so they lie beside the launchers and go wherever those are copied. */
const HOOKS = join(packageRoot, "bin/trace");
/** Not a copy: Node exits if the file is gone, and a daemon that the check starts outlives the trace. */
const NODE_HOOK = join(HOOKS, "node.cjs");

/** Returns the command and the environment to run in place of the given ones. */
export function startTrace({ command, env }: Pick<CommandRequest, "command" | "env">): Tracing {
  const folder = makeFolder();
  if (!folder) return { command, env, finish: () => readTrace("", [[], false, false]) };
  const hooked = {
    ...withNodeHook(env, [command].flat(), NODE_HOOK),
    [FOLDERS_VARIABLE]: [folder, env[FOLDERS_VARIABLE]].filter(Boolean).join(delimiter),
    // sitecustomize.py gives the reason for the dot.
    PYTHONPATH: env.PYTHONPATH ? folder + delimiter + env.PYTHONPATH : `${folder}${sep}.`,
  } as NodeJS.ProcessEnv;
  const kept = typeof command === "string" ? keepingHooks(command, hooked, NODE_HOOK) : command;
  const hasNodeHook = hooked.NODE_OPTIONS?.includes(requireFlag(NODE_HOOK)) ?? false;
  const script = typeof kept === "string" ? kept : commandLine(kept);
  return {
    command: kept,
    env: hooked,
    finish: () => {
      const trace = readTrace(join(folder, "log"), [["shell", "-c", script], hasNodeHook, true]);
      rmSync(folder, { recursive: true, force: true });
      return trace;
    },
  };
}

/** Undefined where nothing can be written, or where the kit is bundled into another program. */
function makeFolder(): string | undefined {
  try {
    accessSync(NODE_HOOK);
    const folder = mkdtempSync(join(tmpdir(), "agent-handoff-trace-"));
    copyFileSync(join(HOOKS, "sitecustomize.py"), join(folder, "sitecustomize.py"));
    writeFileSync(join(folder, "log"), "");
    return folder;
  } catch {
    return undefined;
  }
}

/** Runs a check under a trace. If the hook itself made it fail, it runs again without, and there is no trace. */
export async function traceRun<Run extends { result: CommandResult }>(
  request: CommandRequest,
  run: (request: CommandRequest) => Promise<Run>,
): Promise<Run & { trace: Trace | undefined }> {
  const { finish, ...hooked } = startTrace(request);
  let trace: Trace | undefined;
  const traced = await run({ ...request, ...hooked }).finally(() => {
    trace = finish();
  });
  if (!wasBrokenByTrace(traced.result)) return { ...traced, trace };
  request.onOutput?.(Buffer.from("\nNode refused the hook that traces reads. Running the check again without it.\n"));
  return { ...(await run(request)), trace: undefined };
}

/** Whether a Node process of the check died for want of the hook, as under another user or in a container. */
function wasBrokenByTrace({ exitCode, tail }: CommandResult): boolean {
  const isRefused = tail.includes("ERR_ACCESS_DENIED") && /loadPreloadModules|_preloadModules/.test(tail);
  return exitCode !== 0 && (isRefused || tail.includes(`Cannot find module '${NODE_HOOK}'`));
}
