import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { KitError, reasonOf } from "./errors.ts";

/** How a file's text is stored, so that it can be written back the same way. */
export interface TextEncoding {
  charset: "utf8" | "utf16le" | "utf16be";
  hasBom: boolean;
}

export interface TextFile extends TextEncoding {
  /** Without the byte order mark. Line ends are as in the file. */
  text: string;
}

export const PLAIN_UTF8: TextEncoding = { charset: "utf8", hasBom: false };
const MEGABYTE = 1024 * 1024;

export function readTextFile(path: string, maxMegabytes = 16): TextFile {
  return decodeText(readBytes(path, maxMegabytes), path);
}

export function readBytes(path: string, maxMegabytes: number): Buffer {
  const stats = attempt(path, () => statSync(path));
  if (!stats.isFile()) {
    const kind = stats.isDirectory() ? "a folder" : "not a regular file";
    throw new KitError("unreadable", `${path} is ${kind}. Move it away and put a text file there.`);
  }
  if (stats.size > maxMegabytes * MEGABYTE) {
    const size = (stats.size / MEGABYTE).toFixed(1);
    throw new KitError(
      "limit_exceeded",
      `${path} is ${size} MB, past the limit of ${maxMegabytes} MB. Move its older parts to another file.`,
    );
  }
  return attempt(path, () => readFileSync(path));
}

function attempt<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new KitError("unreadable", `Cannot read ${path}: ${reasonOf(error)}. Fix that and try again.`);
  }
}

export function decodeText(bytes: Buffer, name: string): TextFile {
  const { charset, hasBom } = detectEncoding(bytes);
  const body = bytes.subarray(hasBom ? (charset === "utf8" ? 3 : 2) : 0);
  const isWellFormed = charset === "utf8" ? isUtf8(body) : body.length % 2 === 0;
  const ordered = charset === "utf16be" && isWellFormed ? Buffer.from(body).swap16() : body;
  const text = ordered.toString(charset === "utf8" ? "utf8" : "utf16le");
  if (charset === "utf8" ? body.includes(0) : text.includes("\0")) {
    throw new KitError("unreadable", `${name} is a binary file, not text. Restore it from git, or move it away.`);
  }
  if (!isWellFormed) {
    const line = text.slice(0, text.indexOf("\ufffd")).split("\n").length;
    throw new KitError("unreadable", `${name} is not UTF-8 or UTF-16 text (line ${line}). Save it as UTF-8.`);
  }
  return { text, charset, hasBom };
}

/** Whether `decodeText` would take these bytes as UTF-8 text with no byte order mark. */
export function isPlainUtf8(bytes: Buffer): boolean {
  return !detectEncoding(bytes).hasBom && isUtf8(bytes) && !bytes.includes(0);
}

function detectEncoding(bytes: Buffer): TextEncoding {
  const [first, second, third, fourth] = bytes;
  if (first === 0xff && second === 0xfe) return { charset: "utf16le", hasBom: true };
  if (first === 0xfe && second === 0xff) return { charset: "utf16be", hasBom: true };
  if (first && second === 0 && third && fourth === 0) return { charset: "utf16le", hasBom: false };
  if (first === 0 && second && third === 0 && fourth) return { charset: "utf16be", hasBom: false };
  return { charset: "utf8", hasBom: first === 0xef && second === 0xbb && third === 0xbf };
}

export function encodeText(text: string, { charset, hasBom }: TextEncoding): Buffer {
  const bytes = Buffer.from(hasBom ? `\ufeff${text}` : text, charset === "utf8" ? "utf8" : "utf16le");
  return charset === "utf16be" ? bytes.swap16() : bytes;
}

/** The line end that a text mostly uses. */
export function lineEndOf(text: string): string {
  const ends = text.slice(0, 65_536).match(/\r\n|\n|\r/g) ?? [];
  return ["\r\n", "\r"].find((end) => ends.filter((other) => other === end).length * 2 > ends.length) ?? "\n";
}
