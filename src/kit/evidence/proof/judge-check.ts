// Judges a passing run that has no log behind it, such as a job's check. It reads no config and no decision.

import type { Objection, Proof } from "../../state/judgement.ts";
import { readCodeIn } from "../code.ts";
import { type ChangeRequest, readChange } from "./change.ts";
import { judgePass, NO_PAST, type PassedCheck, type PassVerdict } from "./judge-pass.ts";
import { proofFrom, settle } from "./judge-run.ts";

export interface CheckToJudge extends Omit<PassedCheck, "change" | "trace">, Pick<ChangeRequest, "base" | "gitEnv"> {
  /** Of the repository or worktree. */
  root: string;
  /** False spares the run without the change, where only the objections are wanted. */
  flips?: boolean | undefined;
  trace?: PassedCheck["trace"];
}

export async function judgeCheck(
  check: CheckToJudge,
): Promise<{ proof: Proof; objections: Objection[]; verdict: PassVerdict }> {
  const { trace } = check;
  const change = await readChange({ ...check, trace, tree: await readCodeIn(check.root) });
  const verdict = await judgePass({ ...check, trace, change }, NO_PAST, check.flips ?? true);
  return { proof: settle(proofFrom(verdict, undefined, []), verdict.doubt), objections: verdict.objections, verdict };
}
