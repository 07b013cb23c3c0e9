import { createHash } from "node:crypto";
import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { localFolder } from "../../kit/state/find.ts";
import { UNFINISHED_SUFFIX, uniqueToken, unwritable } from "../../system/files.ts";
import { removeOldFiles } from "../locations.ts";

const OWN_FILE = /^(\w+-[0-9a-f]{16}\.md|prompt-[0-9a-z]{9,}\.md|\w+\.handoff-tmp)$/;
const BATCH_BYTES = 256 * 1024;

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
  #pendingBytes = 0;
  #file: { path: string; descriptor: number } | undefined;
  #lines = 0;
  #bytes = 0;

  constructor(inlineBytes: number, root: string | undefined) {
    this.#inlineBytes = inlineBytes;
    this.#root = root;
  }

  add(text: string): void {
    const bytes = Buffer.byteLength(text);
    this.#hash.update(text);
    this.#bytes += bytes;
    for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) this.#lines++;
    this.#pending += text;
    this.#pendingBytes += bytes;
    if (this.#bytes > this.#inlineBytes && this.#pendingBytes > BATCH_BYTES) this.#flush();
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
    if (!this.#file) return;
    closeSync(this.#file.descriptor);
    const unfinished = this.#file.path;
    this.#file = undefined;
    renameSync(unfinished, path);
  }

  /** Removes a file that was not saved. */
  discard(): void {
    if (!this.#file) return;
    closeSync(this.#file.descriptor);
    rmSync(this.#file.path, { force: true });
  }

  #flush(): void {
    try {
      if (this.#root) writeFileSync(this.#open(this.#root), this.#pending);
    } catch (error) {
      throw unwritable(transfersFolder(this.#root ?? ""), error);
    }
    this.#pending = "";
    this.#pendingBytes = 0;
  }

  #open(root: string): number {
    if (!this.#file) {
      const path = join(openTransfersFolder(root), `${uniqueToken()}${UNFINISHED_SUFFIX}`);
      this.#file = { path, descriptor: openSync(path, "wx", 0o600) };
    }
    return this.#file.descriptor;
  }
}
