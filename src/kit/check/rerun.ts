// `--rerun` and `--prove`: makes the cited runs again, trusting no entry. Nothing is written.
import { join } from "node:path";
import { hasPassed } from "../../proof/capture.ts";
import type { Base } from "../../proof/change/base.ts";
import { type ProofOptions, requirePlace } from "../../proof/lab.ts";
import { type Lines, TEST_EDITED, type Verdict } from "../../proof/verdict.ts";
import { isFolder } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import { REDACTED } from "../../system/secrets/redact.ts";
import { runKey } from "../../system/shell-words.ts";
import { matchTests, proofOf, testsOf, unproven } from "../evidence/credit.ts";
import { runAndExamine } from "../evidence/proof/run-check.ts";
import { shareTests, type Wish } from "../evidence/proof/share-tests.ts";
import { proofIn, type Support } from "../evidence/support.ts";
import { baseOfTask } from "../evidence/task-changes.ts";
import { describeRun } from "../evidence/write-entry.ts";
import type { Rerun } from "../rules/rule.ts";
import type { Evidence } from "../state/evidence-log.ts";
import type { Proof } from "../state/judgement.ts";
import type { State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import type { Rerunner } from "./assess.ts";
import { readSettings } from "./settings.ts";

export interface RerunOptions extends ProofOptions {
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  timeoutSeconds: number | undefined;
  /** Told each command before it runs. */
  onStart(command: string): void;
  onRemark(remark: string): void;
  onOutput(chunk: Buffer): void;
}

const NO_GIT = unproven({ verdict: "unknown", why: "could not tell: the extra runs need git" });

/** Replays each cited command once, however many items or tasks cite it. */
export function rerunner(options: RerunOptions): Rerunner {
  const replays = new Map<string, Rerun>();
  return async (supports, state, givenBase) => {
    const repository = options.prove && supports[0] ? findRepository(state.task.root) : undefined;
    if (repository) await requirePlace(options);
    const base = repository && (givenBase ? { commit: givenBase } : await baseOfTask(state, repository));
    const reruns = new Map<string, Rerun>();
    let lines: Lines | undefined;
    for (const { cited } of supports.flatMap(({ passes }) => passes)) {
      const key = JSON.stringify([state.task.root, base, runKey(cited)]);
      const replay = replays.get(key) ?? (await replayOnce(cited, state, base, lines, options));
      replays.set(key, replay);
      if (!reruns.has(runKey(cited))) lines = replay.verdict?.lines ?? lines;
      reruns.set(runKey(cited), replay);
    }
    return { reruns, reproved: options.prove ? reprove(supports, reruns) : new Map() };
  };
}

/** `lines` are as the task's other checks left them. */
async function replayOnce(
  { command = "", folder }: Evidence,
  { task }: State,
  base: Base | undefined,
  lines: Lines | undefined,
  options: RerunOptions,
): Promise<Rerun> {
  const cwd = join(task.root, folder);
  if (command.includes(REDACTED))
    return { passed: false, result: "it held a secret that was not stored, so it cannot be run", tests: undefined };
  if (!isFolder(cwd)) return { passed: false, result: "its folder is gone", tests: undefined };
  options.onStart(command);
  const { capture, verdict } = await runAndExamine(
    { ...options, command, cwd, trace: readSettings(task.root).trace },
    base,
    { lines, hasOtherChecks: true },
  );
  for (const remark of verdict?.remarks ?? []) options.onRemark(remark);
  return { passed: hasPassed(capture), result: describeRun(capture), tests: capture.tests, verdict };
}

/** The entries say only which item a test goes to. Those that they call proven choose first. */
function reprove(supports: Support[], reruns: Map<string, Rerun>): Map<Item, Proof> {
  const proofs = new Map<Item, Proof>();
  const byVerdict = new Map<Verdict, Wish[]>();
  for (const { item, passes } of supports) {
    const { cited } = passes.find((pass) => proofIn(pass.cited, item)?.verdict === "proven") ?? passes.at(-1) ?? {};
    const verdict = cited && reruns.get(runKey(cited))?.verdict;
    if (cited) proofs.set(item, NO_GIT);
    if (!verdict) continue;
    const held = proofIn(cited, item);
    // What an entry admits about its own history cannot be found again by a run.
    const edit = verdict.objections.find(({ rule }) => rule === TEST_EDITED);
    const settled = held?.verdict === "doubted" ? held : edit && unproven({ verdict: "doubted", why: edit.text });
    byVerdict.set(verdict, [...(byVerdict.get(verdict) ?? []), { item, held, ...(settled && { settled }) }]);
  }
  const holders = (): Wish[] => [...proofs].map(([item, held]) => ({ item, held }));
  for (const hasProof of [true, false]) {
    for (const [verdict, wishes] of byVerdict) {
      const turn = wishes.filter(({ held }) => (held?.verdict === "proven") === hasProof);
      for (const [item, proof] of shareTests(verdict, turn, holders())) proofs.set(item, proof);
    }
  }
  // A later item may have taken an earlier one's first test, and left it another.
  const claimants = [...proofs].flatMap(([item, proof]) =>
    proof.flipKeys[0] ? { item, tests: testsOf(proof), isNamed: proof.isNamed, turn: String(item.number) } : [],
  );
  const matched = matchTests(claimants);
  for (const claimant of claimants) proofs.set(claimant.item, proofOf(claimant, matched));
  return proofs;
}
