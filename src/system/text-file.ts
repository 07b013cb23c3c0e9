import { readFileSync, statSync } from "node:fs";
import { KitError, reasonOf } from "./errors.ts";

/** How a file's text is stored, so that it can be written back the same way. */
export interface TextEncoding {
  charset: "utf8" | "utf-16le" | "utf-16be";
  hasBom: boolean;
}

export interface TextFile extends TextEncoding {
  /** Without the byte order mark. Line ends are as in the file. */
  text: string;
}

export const PLAIN_UTF8: TextEncoding = { charset: "utf8", hasBom: false };
const UTF16_MARKS: Record<string, TextEncoding["charset"]> = { fffe: "utf-16le", feff: "utf-16be" };
const MEGABYTE = 1024 * 1024;

export function readTextFile(path: string, maxMegabytes = 16): TextFile {
  const stats = attempt(path, () => statSync(path));
  if (!stats.isFile()) {
    const kind = stats.isDirectory() ? "a folder" : "not a regular file";
    throw new KitError("unreadable", `${path} is ${kind}. Move it away and put a text file there.`);
  }
  if (stats.size > maxMegabytes * MEGABYTE) {
    const size = (stats.size / MEGABYTE).toFixed(1);
    const advice = "Move its older parts to another file.";
    throw new KitError("limit_exceeded", `${path} is ${size} MB, past the limit of ${maxMegabytes} MB. ${advice}`);
  }
  const bytes = attempt(path, () => readFileSync(path));
  return decodeText(bytes, path);
}

function attempt<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new KitError("unreadable", `Cannot read ${path}: ${reasonOf(error)}. Fix that and try again.`);
  }
}

/** UTF-8, unless a byte order mark says UTF-16. */
export function decodeText(bytes: Buffer, name: string): TextFile {
  const charset = UTF16_MARKS[bytes.toString("hex", 0, 2)] ?? "utf8";
  let text: string;
  try {
    text = new TextDecoder(charset, { fatal: true, ignoreBOM: true }).decode(bytes);
    // Searching decoded text for a NUL is many times slower than searching bytes.
    if (charset === "utf8" ? bytes.includes(0) : text.includes("\0")) throw new TypeError("Text holds no NUL.");
  } catch {
    const problem = "is a binary file, or text that is not UTF-8 (or UTF-16 with a byte order mark)";
    throw new KitError("unreadable", `${name} ${problem}. Save it as UTF-8, or restore it from git.`);
  }
  const hasBom = text[0] === "\ufeff";
  return { text: hasBom ? text.slice(1) : text, charset, hasBom };
}

export function encodeText(text: string, { charset, hasBom }: TextEncoding): Buffer {
  const bytes = Buffer.from(hasBom ? `\ufeff${text}` : text, charset === "utf8" ? "utf8" : "utf16le");
  return charset === "utf-16be" ? bytes.swap16() : bytes;
}

/** The line end that a text mostly uses. */
export function lineEndOf(text: string): string {
  const ends = text.slice(0, 65_536).match(/\r\n|\n|\r/g) ?? [];
  return ["\r\n", "\r"].find((end) => ends.filter((other) => other === end).length * 2 > ends.length) ?? "\n";
}
