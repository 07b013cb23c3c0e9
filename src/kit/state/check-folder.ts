// A check that was added in a subfolder says so: (VERIFY: `npm test` in `packages/api/`).

import { isSameCommand } from "../../system/shell-words.ts";
import { shellQuote } from "../../system/text.ts";
import { readLeadingCode } from "../markdown/inline.ts";
import type { Evidence } from "./evidence-log.ts";
import type { Item } from "./model.ts";

/** From the project's root. The last slash tells it from "`grep TODO` in `notes.txt`", which names no folder. */
export function writtenFolderOf({ annotations, verifyCommand }: Item): string | undefined {
  const source = annotations.find(({ kind }) => kind === "verify")?.source ?? "";
  const command = readLeadingCode(source);
  const rest = command && verifyCommand ? /^\s+in\s+(`.*)/s.exec(source.slice(command.length))?.[1] : undefined;
  const folder = rest && readLeadingCode(rest)?.code;
  return folder?.endsWith("/") ? folder.slice(0, -1) || undefined : undefined;
}

/** Where an item's own command runs: where its step says, or else where that command last ran for it. */
export function folderOfCheck(item: Item, last: Evidence | undefined): string {
  const isRepeat = last?.command !== undefined && isSameCommand(last.command, item.verifyCommand ?? last.command);
  return writtenFolderOf(item) ?? (isRepeat ? last.folder : ".");
}

/** The command as it would be typed in the project's root. */
export function fromRoot(command: string, folder: string): string {
  return folder === "." ? command : `cd ${shellQuote(folder)} && ${command}`;
}
