// `--rerun` and `--prove`: makes the cited runs again, trusting no entry. Nothing is written.
import { join } from "node:path";
import { captureRun, hasPassed } from "../../proof/capture.ts";
import { traceRun } from "../../proof/trace/trace.ts";
import { isFolder } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import { REDACTED } from "../../system/secrets/redact.ts";
import { runKey } from "../../system/shell-words.ts";
import { judgeCheck } from "../evidence/proof/judge-check.ts";
import type { PassVerdict } from "../evidence/proof/judge-pass.ts";
import { proofFrom, settle } from "../evidence/proof/judge-run.ts";
import { proofIn, type Support } from "../evidence/support.ts";
import { baseOfTask } from "../evidence/task-changes.ts";
import { describeRun } from "../evidence/write-entry.ts";
import type { Rerun } from "../rules/rule.ts";
import type { Evidence } from "../state/evidence-log.ts";
import type { Proof } from "../state/judgement.ts";
import type { State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import type { AssessOptions } from "./assess.ts";

export interface RerunOptions {
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  timeoutSeconds: number | undefined;
  /** Also make the extra runs. */
  prove: boolean;
  /** Told each command before it runs. */
  onStart(command: string): void;
  onTrial(purpose: string): void;
  onOutput(chunk: Buffer): void;
}

type Replay = Rerun & { verdict?: PassVerdict };

const NO_GIT: Proof = { verdict: "unknown", why: "could not tell: the extra runs need git", flips: [], flipKeys: [] };

/** Replays each cited command once, however many items or tasks cite it. */
export function rerunner(options: RerunOptions): NonNullable<AssessOptions["rerun"]> {
  const replays = new Map<string, Replay>();
  return async (supports, state, givenBase) => {
    const repository = options.prove ? findRepository(state.task.root) : undefined;
    const against = repository && { root: repository.root, base: givenBase ?? (await baseOfTask(state, repository)) };
    const reruns = new Map<string, Replay>();
    for (const { cited } of supports.flatMap(({ passes }) => passes)) {
      const key = JSON.stringify([state.task.root, against?.base, runKey(cited)]);
      const replay = replays.get(key) ?? (await replayOnce(cited, state, against, options));
      replays.set(key, replay);
      reruns.set(runKey(cited), replay);
    }
    return { reruns, reproved: options.prove ? creditItems(supports, reruns) : new Map() };
  };
}

async function replayOnce(
  { command = "", folder }: Evidence,
  { task }: State,
  against: { root: string; base: string } | undefined,
  options: RerunOptions,
): Promise<Replay> {
  const cwd = join(task.root, folder);
  if (command.includes(REDACTED))
    return { passed: false, result: "it held a secret that was not stored, so it cannot be run", tests: undefined };
  if (!isFolder(cwd)) return { passed: false, result: "its folder is gone", tests: undefined };
  options.onStart(command);
  const { env, signal, timeoutSeconds, onOutput, onTrial } = options;
  const request = { command, cwd, env, signal, timeoutSeconds };
  const { trace, ...capture } = against
    ? await traceRun({ ...request, onOutput }, captureRun)
    : { ...(await captureRun({ ...request, onOutput })), trace: undefined };
  const rerun = { passed: hasPassed(capture), result: describeRun(capture), tests: capture.tests };
  if (!against || !rerun.passed) return rerun;
  return { ...rerun, ...(await judgeCheck({ ...request, ...against, capture, trace, prove: true, onTrial })) };
}

/** The entries say only which item a flipping test goes to: first each keeps its own, and the rest go to the oldest. */
function creditItems(supports: Support[], reruns: Map<string, Replay>): Map<Item, Proof> {
  const claims = supports
    .flatMap(({ item, passes }) => passes.map(({ cited }) => ({ item, cited, stored: proofIn(cited, item) })))
    .sort(
      (a, b) =>
        Number(b.stored?.verdict === "proven") - Number(a.stored?.verdict === "proven") ||
        a.cited.key.localeCompare(b.cited.key),
    );
  const credited: { cited: Evidence; proof: Proof }[] = [];
  const proofs = new Map<Item, Proof>();
  for (const { item, cited, stored } of claims) {
    const { verdict } = reruns.get(runKey(cited)) ?? {};
    const others = credited.flatMap((other) =>
      other.cited === cited && stored?.verdict !== "shared" ? [] : other.proof,
    );
    // What an entry admits about its own history cannot be found again by a run.
    const isAdmitted = stored?.verdict === "doubted" || cited.judgement?.sides?.reds !== undefined;
    const doubt = verdict?.doubt ?? (isAdmitted ? stored?.why : undefined);
    const proof = verdict ? settle(proofFrom(verdict, stored, others), doubt) : NO_GIT;
    credited.push({ cited, proof });
    if (proofs.get(item)?.verdict !== "proven") proofs.set(item, proof);
  }
  return proofs;
}
