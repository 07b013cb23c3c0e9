// Files as they will be. Every edit is made here first, so a dry run and a real one cannot differ.
import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { KitError, reasonOf } from "../../system/errors.ts";
import { type FileWrite, isFolder } from "../../system/files.ts";
import { encodeText, PLAIN_UTF8, readTextFile, type TextFile } from "../../system/text-file.ts";
import { missingFolders } from "./scope.ts";

/** Claude Code keeps its history in the file that lists its MCP servers. */
const MAX_MEGABYTES = 64;

export class Drafts {
  readonly #files = new Map<string, { original: TextFile | undefined; text: string | undefined }>();

  /** Undefined if there is no such file. */
  read(path: string): string | undefined {
    if (!this.#files.has(path)) {
      const original = existsSync(path) ? readTextFile(path, MAX_MEGABYTES) : undefined;
      this.#files.set(path, { original, text: original?.text });
    }
    return this.#files.get(path)?.text;
  }

  /** Undefined deletes the file. */
  write(path: string, text: string | undefined): void {
    if (this.read(path) === text) return;
    const obstacle = obstacleToWriting(path);
    if (obstacle) throw new KitError("unwritable", `It cannot be written: ${obstacle}.`);
    this.#files.set(path, { original: this.#files.get(path)?.original, text });
  }

  writes(): FileWrite[] {
    return [...this.#files].flatMap(([path, { original, text }]) =>
      text === undefined || text === original?.text ? [] : { path, content: encodeText(text, original ?? PLAIN_UTF8) },
    );
  }

  deletions(): string[] {
    return [...this.#files].filter(([, { original, text }]) => original && text === undefined).map(([path]) => path);
  }
}

/** Why a file could not be written, in words that can follow a colon. */
export function obstacleToWriting(path: string): string | undefined {
  const folder = dirname(missingFolders(dirname(path)).at(-1) ?? path);
  if (!isFolder(folder)) return `${folder} is not a folder`;
  try {
    accessSync(folder, constants.W_OK);
    if (existsSync(path)) accessSync(path, constants.W_OK);
    return undefined;
  } catch (error) {
    return reasonOf(error);
  }
}
