import { execFile } from "node:child_process";
import type { CheckResult, JobSpec, Verification } from "./job.ts";

export interface Work {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  author: string;
  settlesItem: boolean;
  agentFailure?: string;
  hasChanges: boolean;
  report?(line: string): void;
}

export interface Verdict {
  verification: Verification;
  checks: CheckResult[];
  failure?: string;
  notes: string[];
}

export async function judgeWork({ criteria }: Pick<JobSpec, "criteria" | "item">, work: Work): Promise<Verdict> {
  const checks: CheckResult[] = [];
  for (const { id, command, required } of work.agentFailure ? [] : criteria) {
    if (command === undefined) continue;
    work.report?.(`$ ${command}`);
    checks.push(
      await new Promise((settle) => {
        const child = execFile(
          command,
          { cwd: work.cwd, env: work.env, signal: work.signal, shell: true },
          (error, stdout, stderr) =>
            settle({
              id,
              command,
              required,
              passed: !error,
              exitCode: child.exitCode,
              output: (stdout + stderr).slice(-2000),
            }),
        );
      }),
    );
  }
  const [failed] = failuresOf(checks);
  const verification = failed ? "failed" : checks.some(({ passed }) => passed) ? "verified" : "unverified";
  return { verification, checks, failure: failed && `check failed: ${failed.command}`, notes: [] };
}

export function failuresOf(checks: CheckResult[]): CheckResult[] {
  return checks.filter(({ required, passed }) => required && !passed);
}
