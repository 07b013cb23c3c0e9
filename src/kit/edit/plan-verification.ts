// Which runs a call to `verify` makes, and which items it cannot run.
import { join } from "node:path";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { isKitError, KitError } from "../../system/errors.ts";
import { isFolder } from "../../system/files.ts";
import { commandLine } from "../../system/run-command.ts";
import { REDACTED, redactSecrets } from "../../system/secrets/redact.ts";
import { filesMatching } from "../evidence/cover/cover.ts";
import { globFromRoot } from "../evidence/globs.ts";
import {
  itemsToCheck,
  noCommandError,
  type PlannedItem,
  type PlannedRun,
  planAll,
  planGivenCommand,
  planOwnCommands,
  planStale,
} from "../evidence/plan.ts";
import { findSupports } from "../evidence/support.ts";
import { describeItem, findItem } from "../state/find-item.ts";
import type { State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import { requireText } from "./draft.ts";

export interface Selection {
  /** Numbers or pieces of text. `"stale"` takes in the drifted items too. */
  items: string[] | "all" | "stale" | "only stale";
  /** A string runs through the shell. Without one, each item's VERIFY step or last evidence is used. */
  command?: string | string[] | undefined;
  /** Where `command` runs and `covers` start from. The project's root by default. */
  cwd?: string | undefined;
  covers?: string[] | undefined;
  /** A new wording for the one item. */
  rewordAs?: string | undefined;
}

export interface NotRun {
  /** Its number. */
  item: number;
  /** The cause, and the next step. */
  reason: string;
}

/** An item that was asked for by name, and cannot be run, is an error. Any other is set aside. */
export async function planVerification(
  state: State,
  tree: WorkingTree | undefined,
  selection: Selection,
): Promise<{ planned: PlannedRun[]; notRun: NotRun[]; isComplete: boolean }> {
  const { runs, withoutCommand = [] } = await plan(state, tree, selection);
  const blocked: NotRun[] = [];
  const canRun = (run: PlannedRun, planned: PlannedItem): boolean => {
    const error = obstacleTo(state, tree, run, planned, selection);
    if (error && Array.isArray(selection.items)) throw error;
    if (error) blocked.push({ item: planned.item.number, reason: redactSecrets(error.message) });
    return !error;
  };
  const planned = runs
    .map((run) => ({ ...run, items: run.items.filter((item) => canRun(run, item)) }))
    .filter(({ items }) => items.length > 0);
  if (runs.length === 0 && withoutCommand[0]) throw noCommandError(withoutCommand[0]);
  const manual = withoutCommand.map((item) => ({
    item: item.number,
    reason: redactSecrets(noCommandError(item).message),
  }));
  return { planned, notRun: [...blocked, ...manual], isComplete: blocked.length === 0 };
}

async function plan(
  state: State,
  tree: WorkingTree | undefined,
  { items: wanted, command, cwd = state.task.root, covers = [], rewordAs }: Selection,
): Promise<{ runs: PlannedRun[]; withoutCommand?: Item[] }> {
  if (wanted === "stale" || wanted === "only stale") {
    return { runs: planStale(await findSupports(state, tree), wanted === "stale" ? ["stale", "drifted"] : ["stale"]) };
  }
  if (wanted === "all" && command === undefined) return planAll(state);
  const items = wanted === "all" ? itemsToCheck(state) : [...new Set(wanted.map((name) => findItem(state, name)))];
  if (rewordAs !== undefined) requireText(rewordAs, "--as");
  if (rewordAs !== undefined && items.length > 1) throw new KitError("usage", "--as rewords one item. Give only one.");
  const globs = covers.map((glob) => globFromRoot(requireText(glob, "--covers"), cwd, tree?.root ?? state.task.root));
  if (command === undefined) return { runs: planOwnCommands(state, items, globs) };
  requireText(typeof command === "string" ? command : (command[0] ?? ""), "The command");
  return { runs: items.length > 0 ? planGivenCommand(state, items, command, cwd, globs) : [] };
}

function obstacleTo(
  { task }: State,
  tree: WorkingTree | undefined,
  run: PlannedRun,
  { item, globs }: PlannedItem,
  selection: Selection,
): KitError | undefined {
  const subject = `The command for item ${describeItem(item)}`;
  if (selection.command === undefined && commandLine(run.command).includes(REDACTED)) {
    const advice = "Give it again after --, with the secret in an environment variable.";
    return new KitError("refused", `${subject} held a secret, which was not stored. ${advice}`);
  }
  const cwd = join(task.root, run.folder);
  if (!isFolder(cwd))
    return new KitError(
      "not_found",
      `${subject} runs in ${cwd}, which is gone. Give it again after --, in the right folder.`,
    );
  try {
    if (tree && globs.length > 0) filesMatching(tree, globs);
    return undefined;
  } catch (error) {
    if (!isKitError(error) || selection.covers?.length) throw error;
    const advice = `Name its files with \`agent-handoff verify ${item.number} --covers GLOB\`, or drop it.`;
    return new KitError(
      error.code,
      `Item ${describeItem(item)} covers ${globs.join(" ")}, which matches no file. ${advice}`,
    );
  }
}
