// Judges one task: its findings, and how far each [x] can be believed.

import { join } from "node:path";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { isFolder } from "../../system/files.ts";
import { findRepository, type Repository } from "../../system/repository.ts";
import { runKey } from "../../system/shell-words.ts";
import type { Belief } from "../evidence/belief.ts";
import { readCodeAt } from "../evidence/code.ts";
import { type CitedPass, findSupports, type Support } from "../evidence/support.ts";
import type { Document } from "../markdown/document.ts";
import type { RuleContext } from "../rules/rule.ts";
import { projectAt, TASKS_FOLDER, type Task } from "../state/find.ts";
import { suiteOf } from "../state/judgement.ts";
import { type Documents, loadDocuments, readState, type State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import { taskLabel } from "../state/select.ts";
import { applySettings, type LocatedFinding, noReruns, runRules } from "./findings.ts";
import { HEAD, type NamedCommit, nameInGit, previousItems, readAt, settingsAt } from "./history.ts";
import type { Severity } from "./report-types.d.ts";
import { readSettings } from "./settings.ts";

export interface Assessment extends Pick<RuleContext, "settings" | "reruns"> {
  state: State;
  findings: LocatedFinding[];
  supports: Support[];
  /** For each `[x]`. Settings do not change it: switching a rule off does not make a claim true. */
  beliefs: Map<Item, Belief>;
  /** Whether its claims still stand, though tests were changed after its last run. */
  areTestsUnjudged: boolean;
  /** False for a task that the change since the base does not touch. */
  isConcerned?: boolean;
}

export type Rerunner = (supports: Support[], state: State, base?: string) => Promise<ReturnType<typeof noReruns>>;

export interface AssessOptions {
  fresh?: boolean | undefined;
  /** What the change is to be merged into. Without it, dropped items are looked for against HEAD. */
  base?: NamedCommit | undefined;
  /** A reading of the working tree that the caller has already started. */
  tree?: Promise<WorkingTree | undefined> | undefined;
  /** The paths that differ from the base, if the caller is asking git anyway. An unchanged task is then not fetched. */
  changed?: Promise<string[] | undefined> | undefined;
  /** Texts to use in place of those on disk. */
  unsaved?: Documents | undefined;
  /** Runs the cited commands again. */
  rerun?: Rerunner | undefined;
  required?: RuleContext["required"] | undefined;
}

export function assessTask(task: Task, options: AssessOptions = {}): Promise<Assessment> {
  return assess(task, () => readState(task, { ...loadDocuments(task), ...options.unsaved }), options);
}

export function assessState(state: State, options: AssessOptions = {}): Promise<Assessment> {
  return assess(state.task, () => state, options);
}

async function assess(task: Task, load: () => State, options: AssessOptions): Promise<Assessment> {
  const { fresh = false, base = HEAD, required = {} } = options;
  const ownSettings = readSettings(task.root);
  // Git starts first, and runs while the files are read and parsed.
  const repository = findRepository(task.root);
  const tree = task.archived ? undefined : (options.tree ?? readCodeAt(task.root, [task]));
  const inSamePlace =
    repository && !task.archived ? readIfChanged(repository, base, task.files.state, options.changed) : undefined;
  // It is awaited only after steps that may fail first.
  inSamePlace?.catch(() => {});

  const state = load();
  const before =
    inSamePlace ??
    (repository && readAt(repository, base, state.header.from ? join(task.root, state.header.from) : task.files.state));
  const recorded = await findSupports(state, await tree, options.base?.commit);
  // A change cannot excuse itself.
  const settings = repository && options.base ? await settingsAt(repository, base, task.root) : ownSettings;
  const previous = previousItems(state, await before, base);
  const { reruns, reproved } = (await options.rerun?.(recorded, state, options.base?.commit)) ?? noReruns();
  const supports = withReruns(recorded, reruns);
  const context = { state, supports, settings, now: Date.now(), fresh, previous, reruns, reproved, required };
  const { findings, beliefs } = runRules(context, nameForCommands(task));
  const found = task.archived ? findings.filter((finding) => concernsArchive(finding, state)) : findings;
  const code = await tree;
  const areTestsUnjudged = code !== undefined && hasUnjudgedTests(recorded, reruns, code);
  return { state, areTestsUnjudged, settings, reruns, supports, beliefs, findings: applySettings(found, settings) };
}

async function readIfChanged(
  repository: Repository,
  base: NamedCommit,
  path: string,
  changed: AssessOptions["changed"],
): Promise<Document | undefined> {
  const paths = changed && (await changed);
  return paths?.includes(nameInGit(repository, path)) === false ? undefined : readAt(repository, base, path);
}

/** A check that has just passed again is not stale, and one that has just failed is worse than that. */
function withReruns(supports: Support[], reruns: RuleContext["reruns"]): Support[] {
  const renew = (pass: CitedPass): CitedPass =>
    reruns.get(runKey(pass.cited))?.passed
      ? { ...pass, freshness: { ...pass.freshness, level: "fresh", changed: [] } }
      : pass;
  return reruns.size === 0 ? supports : supports.map((support) => ({ ...support, passes: support.passes.map(renew) }));
}

/** Printed commands name the task only where they would otherwise be refused. */
function nameForCommands(task: Task): string | undefined {
  const mayHaveOthers = !task.archived && isFolder(join(task.root, TASKS_FOLDER));
  return mayHaveOthers && projectAt(task.root, undefined).tasks.length > 1 ? taskLabel(task) : undefined;
}

/** An archive does not age, and one that was given up or merged unfinished answers only for what it still claims. */
function concernsArchive({ rule, item }: LocatedFinding, { header }: State): boolean {
  if (rule === "staleness-unknown" || rule === "blocker-stale") return false;
  return (
    !["abandoned", "merged"].includes(header.ended ?? "") ||
    rule === "secret" ||
    (item?.marker === "verified" && rule !== "item-open")
  );
}

/** `--rerun` makes a claim stand again, and unlike `--prove` does not judge the tests. */
function hasUnjudgedTests(recorded: Support[], reruns: RuleContext["reruns"], tree: WorkingTree): boolean {
  if ([...reruns.values()].some(({ verdict }) => verdict)) return false;
  const passes = recorded.flatMap((support) => support.passes);
  const stands = ({ cited, freshness }: CitedPass): unknown =>
    freshness.level === "drifted" || reruns.get(runKey(cited))?.passed;
  const suites = passes.flatMap((pass) => (stands(pass) ? (pass.latest.judgement?.sides?.suite ?? []) : []));
  return (
    suites.length > 0 && passes.every(({ freshness }) => freshness.level !== "fresh") && !suites.includes(suiteOf(tree))
  );
}

/** The `[x]` items that have a finding of one of these severities. */
export function itemsFailing({ findings }: Assessment, severities: Severity[]): Item[] {
  const failing = findings.flatMap(({ item, severity }) =>
    item?.marker === "verified" && severities.includes(severity) ? [item] : [],
  );
  return [...new Set(failing)];
}
