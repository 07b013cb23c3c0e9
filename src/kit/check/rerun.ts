import { join } from "node:path";
import { isFolder } from "../../system/files.ts";
import { captureRun } from "../evidence/capture.ts";
import type { Support } from "../evidence/support.ts";
import { describeResult } from "../evidence/write-entry.ts";
import type { Rerun } from "../rules/rule.ts";
import type { Task } from "../state/find.ts";
import { runKey } from "../text/commands.ts";
import { REDACTED } from "../text/redact.ts";

export interface RerunOptions {
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  timeoutSeconds: number | undefined;
  /** Told each command before it runs. */
  onStart(command: string): void;
  onOutput(chunk: Buffer): void;
}

/** Replays each cited command once, however many items or tasks cite it. Nothing is written. */
export function rerunner({
  onStart,
  ...request
}: RerunOptions): (supports: Support[], task: Task) => Promise<Map<string, Rerun>> {
  const byProject = new Map<string, Map<string, Rerun>>();
  const replay = async (command: string, cwd: string): Promise<Rerun> => {
    if (command.includes(REDACTED))
      return { passed: false, result: "it held a secret that was not stored, so it cannot be run", tests: undefined };
    if (!isFolder(cwd)) return { passed: false, result: "its folder is gone", tests: undefined };
    onStart(command);
    const { result, tests } = await captureRun({ ...request, command, cwd });
    return { passed: result.exitCode === 0, result: describeResult(result), tests };
  };
  return async (supports, { root }) => {
    const reruns = byProject.get(root) ?? new Map<string, Rerun>();
    byProject.set(root, reruns);
    for (const { cited } of supports.flatMap(({ passes }) => passes)) {
      if (!reruns.has(runKey(cited)))
        reruns.set(runKey(cited), await replay(cited.command ?? "", join(root, cited.folder)));
    }
    return reruns;
  };
}
