// Turns a request to verify into the runs to make.

import { join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { isFolder, relativePath } from "../../system/files.ts";
import { commandLine } from "../../system/run-command.ts";
import { isSameCommand, runKey } from "../../system/shell-words.ts";
import { folderOfCheck, writtenFolderOf } from "../state/check-folder.ts";
import type { Evidence } from "../state/evidence-log.ts";
import { coversOf } from "../state/extras.ts";
import { describeItem } from "../state/find-item.ts";
import type { State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import type { Freshness } from "./freshness.ts";
import { citedEvidence, type Support } from "./support.ts";

export interface PlannedItem {
  item: Item;
  /** From the repository's root. */
  globs: string[];
}

export interface PlannedRun {
  command: string | string[];
  /** From the project's root. */
  folder: string;
  items: PlannedItem[];
}

/** The last command that was run for an item. An edited entry's command is not trusted. */
export function lastRunFor({ evidence: log }: State, item: Item): Evidence | undefined {
  const isUsable = (evidence: Evidence | undefined): boolean =>
    evidence?.command !== undefined && !log.isEdited(evidence);
  return citedEvidence(log, item).findLast(isUsable) ?? [log.latestFor(item.claim)].find(isUsable);
}

export function planGivenCommand(
  state: State,
  items: Item[],
  command: string | string[],
  cwd: string,
  globs: string[],
): PlannedRun[] {
  const { root } = state.task;
  const folderFor = (item: Item): string => {
    // An item's own command keeps its folder, unless that is gone.
    const own = isSameCommand(item.verifyCommand ?? "", commandLine(command)) && writtenFolderOf(item);
    return own && isFolder(join(root, own)) ? own : relativePath(root, cwd) || ".";
  };
  return groupRuns(
    items.map((item) => ({
      command,
      folder: folderFor(item),
      items: [{ item, globs: globs.length > 0 ? globs : coversOf(item) }],
    })),
  );
}

export function planOwnCommands(state: State, items: Item[], globs: string[]): PlannedRun[] {
  return groupRuns(
    items.map((item) => {
      const last = lastRunFor(state, item);
      const command = ownCommandOf(state, item);
      if (!command) throw noCommandError(item);
      const isRepeat = last?.command !== undefined && isSameCommand(last.command, command);
      const inherited = [globs, isRepeat ? last.globs : [], coversOf(item)].find(({ length }) => length > 0) ?? [];
      return { command, folder: folderOfCheck(item, last), items: [{ item, globs: inherited }] };
    }),
  );
}

/** Its own step, or what was last run for it. Even an edited entry's, since running it afresh is the very repair. */
function ownCommandOf(state: State, item: Item): string | undefined {
  const last = lastRunFor(state, item) ?? citedEvidence(state.evidence, item).findLast(({ command }) => command);
  return item.verifyCommand ?? last?.command;
}

/** Each item's own command. An `[x]` that rests on someone's word has none, and needs none. */
export function planAll(state: State): { runs: PlannedRun[]; withoutCommand: Item[] } {
  const hasCommand = (item: Item): boolean => ownCommandOf(state, item) !== undefined;
  const items = itemsToCheck(state, hasCommand);
  return {
    runs: planOwnCommands(state, items.filter(hasCommand), []),
    withoutCommand: items.filter((item) => !hasCommand(item)),
  };
}

/** The open items, and the `[x]` and `[?]` for which `hasCommand` holds. */
export function itemsToCheck(state: State, hasCommand = (item: Item) => lastRunFor(state, item) !== undefined): Item[] {
  return state.items.filter(
    (item) => item.marker === "pending" || item.marker === "completed" || (item.marker !== "other" && hasCommand(item)),
  );
}

export function planStale(supports: Support[], levels: Freshness["level"][]): PlannedRun[] {
  return groupRuns(
    supports.flatMap(({ item, passes }) =>
      passes
        .filter(({ freshness }) => levels.includes(freshness.level))
        .map(({ cited: { command = "", folder, globs } }) => ({ command, folder, items: [{ item, globs }] })),
    ),
  );
}

function groupRuns(runs: PlannedRun[]): PlannedRun[] {
  const groups = new Map<string, PlannedRun>();
  for (const run of runs) {
    const key = runKey({ command: commandLine(run.command), folder: run.folder });
    if (!groups.get(key)?.items.push(...run.items)) groups.set(key, run);
  }
  return [...groups.values()];
}

export function noCommandError(item: Item): KitError {
  return new KitError(
    "usage",
    `Item ${describeItem(item)} has no command to run. Give one: \`agent-handoff verify ${item.number} -- COMMAND\`. ` +
      `If no command can show it: \`agent-handoff attest ${item.number} --note TEXT\`.`,
  );
}

/** The command that is to verify an item, and its folder from the project's root: its own, or else that of its last run. */
export function checkOf(state: State, item: Item): { command: string; folder: string } | undefined {
  const last = lastRunFor(state, item);
  const command = item.verifyCommand ?? last?.command;
  return command ? { command, folder: folderOfCheck(item, last) } : undefined;
}
