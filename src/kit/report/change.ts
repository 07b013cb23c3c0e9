// What the change itself shows, with or without a task: the facts about its tests and, if asked, the experiments.

import { join } from "node:path";
import { hasPassed } from "../../proof/capture.ts";
import { type Base, BEFORE_FIRST_COMMIT, DEFAULT_NAMES, forkPoint } from "../../proof/change/base.ts";
import { withChange } from "../../proof/change/change.ts";
import { type Fact, factsOf } from "../../proof/change/facts.ts";
import { requirePlace } from "../../proof/lab.ts";
import { firstError } from "../../proof/runners/first-error.ts";
import { usualChecks } from "../../proof/usual-check.ts";
import type { Verdict } from "../../proof/verdict.ts";
import { KitError } from "../../system/errors.ts";
import { relativePath } from "../../system/files.ts";
import { isShallow, tipOf, tryGit } from "../../system/git.ts";
import { currentBranch, type Repository } from "../../system/repository.ts";
import { redactorFor } from "../../system/secrets/env-files.ts";
import type { AssessedProject, CheckRequest } from "../check/check-state.ts";
import type { RerunOptions } from "../check/rerun.ts";
import { readSettings } from "../check/settings.ts";
import { readCodeIn } from "../evidence/code.ts";
import { checkOf } from "../evidence/plan.ts";
import { runAndExamine } from "../evidence/proof/run-check.ts";
import { baseOfTask } from "../evidence/task-changes.ts";
import { describeRun } from "../evidence/write-entry.ts";
import { fromRoot } from "../state/check-folder.ts";

export interface ChangeReview {
  /** What it is compared with, in words. Undefined if this clone does not have that. */
  base: string | undefined;
  changedFiles: number;
  facts: Fact[];
  proof?: ChangeProof | undefined;
  verdict?: Verdict | undefined;
}

export interface ChangeProof extends Pick<Verdict, "flips" | "oldFailures"> {
  check: string;
  passed: boolean;
  result: string;
  why: string | null;
}

export interface ProveRequest extends RerunOptions {
  check: string | undefined;
  cwd: string;
}

/** Undefined outside git. */
export async function reviewChange(
  result: AssessedProject,
  { env: ownEnv = {} }: Pick<CheckRequest, "env">,
  prove?: ProveRequest,
): Promise<ChangeReview | undefined> {
  const { repository, root } = result.project;
  if (!repository) return undefined;
  const base = await findBase(result, repository);
  const tree = result.tree ?? (await readCodeIn(repository.root, result.project.tasks));
  const label =
    result.base?.label ?? (base.commit === BEFORE_FIRST_COMMIT ? "an empty project" : base.commit.slice(0, 12));
  const redact = redactorFor(root, prove?.env ?? ownEnv);
  const review = await withChange({ tree, base }, async (change) => ({
    base: change && !base.isMissing ? label : undefined,
    changedFiles: new Set([...(change?.source ?? []), ...(change?.tests ?? [])].map(({ path }) => path)).size,
    facts: (change ? factsOf(change) : []).flatMap((fact) =>
      fact.kind === "harmless" && !fact.carrier
        ? []
        : { ...fact, text: redact(fact.text), detail: fact.detail && redact(fact.detail) },
    ),
  }));
  if (!prove) return review;

  const { command, cwd } = chooseCheck(result, repository, prove);
  await requirePlace(prove);
  prove.onStart(redact(command));
  const env = { PYTHONDONTWRITEBYTECODE: "1", ...prove.env };
  const { capture, verdict } = await runAndExamine(
    { ...prove, command, cwd, env, trace: readSettings(root).trace },
    base,
  );
  for (const remark of verdict?.remarks ?? []) prove.onRemark(remark);
  const passed = hasPassed(capture);
  const outcome = [describeRun(capture), !passed && firstError(capture.result.tail)].filter(Boolean).join(": ");
  const { flips = [], oldFailures = [], shortfall } = verdict ?? {};
  const proof = { check: redact(command), passed, result: outcome, flips, oldFailures, why: shortfall?.why ?? null };
  return { ...review, proof, verdict };
}

/** With no task: where the branch began. On the default branch, what has not been pushed, or else not committed. */
async function findBase({ base, assessments: [first] }: AssessedProject, repository: Repository): Promise<Base> {
  if (base) return base;
  if (first) return baseOfTask(first.state, repository);
  const commit =
    (await forkPoint(repository)) ?? (await tryGit(repository.root, ["merge-base", "HEAD", "@{upstream}"]));
  const head = await tipOf(repository.root);
  const isOnDefault = DEFAULT_NAMES.includes(currentBranch(repository) ?? "");
  const isMissing = !isOnDefault && (commit ?? head) === head && (await isShallow(repository.root));
  return { commit: commit ?? head ?? BEFORE_FIRST_COMMIT, isMissing };
}

function chooseCheck(
  { assessments }: AssessedProject,
  { root }: Repository,
  { check, cwd, env }: ProveRequest,
): { command: string; cwd: string } {
  if (check !== undefined) return { command: check, cwd };
  const own = assessments.flatMap(({ state }) =>
    (state.defaultCheck
      ? [{ command: state.defaultCheck, folder: "." }]
      : state.items.flatMap((item) => checkOf(state, item) ?? [])
    ).map(({ command, folder }) => ({ command, cwd: join(state.task.root, folder) })),
  );
  const usual = own[0] ? undefined : usualChecks(cwd, root, env);
  const all = usual?.commands.map((command) => ({ command, cwd: usual.folder })) ?? own;
  const distinct = new Map(all.map((one) => [fromRoot(one.command, relativePath(cwd, one.cwd) || "."), one]));
  const [only, other] = distinct.values();
  if (only && !other) return only;
  const found = other
    ? `There are several ways to run the tests here: ${[...distinct.keys()].join("; ")}.`
    : "Found no manifest that says how to run the tests.";
  throw new KitError("usage", `${found} Name one: \`agent-handoff report --prove --check COMMAND\`.`);
}
