import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { localFolder } from "../../kit/state/find.ts";
import { UNFINISHED_SUFFIX, uniqueToken, unwritable } from "../../system/files.ts";
import { removeOldFiles } from "../locations.ts";

const OWN_FILE = /^(\w+-[0-9a-f]{16}\.md|prompt-[0-9a-z]{9,}\.md|\w+\.handoff-tmp)$/;
const BATCH_LENGTH = 256 * 1024;

export interface CopyFacts {
  lines: number;
  bytes: number;
  sha256: string;
}

/** Inside the project, where every agent may read without asking, and out of git's sight. */
export function transfersFolder(root: string): string {
  return join(root, ".handoff", "local", "transfers");
}

/** Creates the folder for its owner alone, and clears it of what is over 30 days old. */
export function openTransfersFolder(root: string): string {
  const folder = transfersFolder(root);
  localFolder(root);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  removeOldFiles(folder, OWN_FILE);
  return folder;
}

/** Takes a transcript of any size. It stays in memory while it fits `inlineBytes`, and then goes to a private file. */
export class TranscriptCopy {
  readonly #hash = createHash("sha256");
  readonly #inlineBytes: number;
  /** Undefined if nothing may be written. */
  readonly #root: string | undefined;
  #pending = "";
  #unfinished: string | undefined;
  #lines = 0;
  #bytes = 0;

  constructor(inlineBytes: number, root: string | undefined) {
    this.#inlineBytes = inlineBytes;
    this.#root = root;
  }

  add(text: string): void {
    this.#hash.update(text);
    this.#bytes += Buffer.byteLength(text);
    for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) this.#lines++;
    this.#pending += text;
    if (this.#bytes > this.#inlineBytes && this.#pending.length > BATCH_LENGTH) this.#flush();
  }

  /** The whole text, if it is small enough. */
  get inline(): string | undefined {
    return this.#bytes <= this.#inlineBytes ? this.#pending : undefined;
  }

  get facts(): CopyFacts {
    return { lines: this.#lines, bytes: this.#bytes, sha256: this.#hash.copy().digest("hex") };
  }

  saveAs(path: string): void {
    this.#flush();
    if (this.#unfinished) renameSync(this.#unfinished, path);
  }

  /** Removes a file that was not saved. */
  discard(): void {
    if (this.#unfinished && existsSync(this.#unfinished)) rmSync(this.#unfinished);
  }

  #flush(): void {
    const text = this.#pending;
    this.#pending = "";
    if (!this.#root) return;
    try {
      const flag = this.#unfinished ? "a" : "wx";
      this.#unfinished ??= join(openTransfersFolder(this.#root), `${uniqueToken()}${UNFINISHED_SUFFIX}`);
      writeFileSync(this.#unfinished, text, { flag, mode: 0o600 });
    } catch (error) {
      throw unwritable(transfersFolder(this.#root), error);
    }
  }
}
