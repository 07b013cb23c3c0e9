// Sees which files a check's Node and Python processes read, through hooks that its environment loads.
import { copyFileSync, existsSync, writeFileSync } from "node:fs";
import { delimiter, join, sep } from "node:path";
import { FOLDERS_VARIABLE, keepingHooks, requireFlag, withNodeHook } from "../../../bin/trace/inject.cjs";
import { followLinks } from "../../system/files.ts";
import { packageRoot } from "../../system/package.ts";
import { type CommandRequest, type CommandResult, commandLine } from "../../system/run-command.ts";
import { withScratchFolderIfAny } from "../../system/scratch-folder.ts";
import { readTrace, type Trace } from "./records.ts";

export type { Trace };

/** Other programs load these files, so they lie beside the launchers and go wherever those are copied. */
const HOOKS = join(packageRoot, "bin/trace");
/** Not a copy: Node exits if the file is gone, and a daemon that the check starts outlives the trace. */
const NODE_HOOK = join(HOOKS, "node.cjs");

/** Runs a check under a trace. There is none where the hooks cannot be set up, or if they themselves made it fail. */
export async function traceRun<Run extends { result: CommandResult }>(
  request: CommandRequest,
  run: (request: CommandRequest) => Promise<Run>,
): Promise<Run & { trace: Trace | undefined }> {
  const traced = await withScratchFolderIfAny("agent-handoff-trace-", async (folder) => {
    if (folder === undefined || !existsSync(join(HOOKS, "sitecustomize.py"))) return undefined;
    copyFileSync(join(HOOKS, "sitecustomize.py"), join(folder, "sitecustomize.py"));
    writeFileSync(join(folder, "log"), "");
    const { command, env } = withHooks(request, folder);
    const finished = await run({ ...request, command, env });
    const hasNodeHook = env.NODE_OPTIONS?.includes(requireFlag(NODE_HOOK)) ?? false;
    const trace = readTrace(join(folder, "log"), [
      ["shell", "-c", commandLine(command)],
      hasNodeHook,
      true,
      followLinks(request.cwd),
    ]);
    return { ...finished, trace };
  });
  if (traced && !wasBrokenByTrace(traced.result)) return traced;
  const notice = "\nNode refused the hook that traces reads. Running the check again without it.\n";
  if (traced) request.onOutput?.(Buffer.from(notice));
  return { ...(await run(request)), trace: undefined };
}

function withHooks({ command, env }: CommandRequest, folder: string): Pick<CommandRequest, "command" | "env"> {
  const hooked = {
    ...withNodeHook(env, [command].flat(), NODE_HOOK),
    [FOLDERS_VARIABLE]: [folder, env[FOLDERS_VARIABLE]].filter(Boolean).join(delimiter),
    // sitecustomize.py gives the reason for the dot.
    PYTHONPATH: env.PYTHONPATH ? folder + delimiter + env.PYTHONPATH : `${folder}${sep}.`,
  };
  return { command: typeof command === "string" ? keepingHooks(command, hooked, NODE_HOOK) : command, env: hooked };
}

/** Whether a Node process of the check died of the hook: under another user, in a container, or for its own age. */
function wasBrokenByTrace({ exitCode, tail }: CommandResult): boolean {
  const isRefused = tail.includes("ERR_ACCESS_DENIED") && /loadPreloadModules|_preloadModules/.test(tail);
  // The second heads an error in the hook's own code, and the third says who wanted a module that is missing.
  const signs = [`Cannot find module '${NODE_HOOK}'`, `\n${NODE_HOOK}:`, `\n- ${NODE_HOOK}`];
  return exitCode !== 0 && (isRefused || signs.some((sign) => `\n${tail}`.includes(sign)));
}
