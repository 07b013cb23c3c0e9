import { join } from "node:path";
import { isFolder } from "../../system/files.ts";
import { captureRun } from "../evidence/capture.ts";
import type { Support } from "../evidence/support.ts";
import { describeResult } from "../evidence/write-entry.ts";
import type { Rerun } from "../rules/rule.ts";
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
export function rerunner(
  root: string,
  { onStart, ...request }: RerunOptions,
): (supports: Support[]) => Promise<Map<string, Rerun>> {
  const reruns = new Map<string, Rerun>();
  const replay = async (command: string, folder: string): Promise<Rerun> => {
    const cwd = join(root, folder);
    if (command.includes(REDACTED))
      return { passed: false, result: "it held a secret that was not stored, so it cannot be run", tests: undefined };
    if (!isFolder(cwd)) return { passed: false, result: "its folder is gone", tests: undefined };
    onStart(command);
    const { result, tests } = await captureRun({ ...request, command, cwd });
    return { passed: result.exitCode === 0, result: describeResult(result), tests };
  };
  return async (supports) => {
    for (const { cited } of supports.flatMap(({ passes }) => passes)) {
      if (!reruns.has(runKey(cited))) reruns.set(runKey(cited), await replay(cited.command ?? "", cited.folder));
    }
    return reruns;
  };
}
