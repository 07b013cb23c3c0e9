import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readFileSync, readlinkSync, readSync, type Stats } from "node:fs";
import { unlessFailing } from "../../system/errors.ts";

export interface FileHash {
  /** Git's id for the content, with LF line ends. */
  id: string;
  /** Git's id for the bytes as they are, if they held CRLF. */
  crlfId?: string;
  isLink: boolean;
}

/** Larger files are hashed in pieces, as they are. */
export const LARGEST_TEXT = 32 * 1024 * 1024;

export function blobId(content: Buffer, algorithm = "sha1"): string {
  return createHash(algorithm).update(`blob ${content.length}\0`).update(content).digest("hex");
}

/** Of a link itself. Undefined if there is nothing to be reached there. */
export function statsOf(path: string | Buffer): Stats | undefined {
  return unlessFailing(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** Undefined if there is no readable file. */
export function hashFile(path: string | Buffer, algorithm: string): FileHash | undefined {
  try {
    const stats = statsOf(path);
    if (stats?.isSymbolicLink()) return { id: blobId(readlinkSync(path, "buffer"), algorithm), isLink: true };
    if (!stats?.isFile()) return undefined;
    if (stats.size > LARGEST_TEXT) return { id: hashInPieces(path, stats.size, algorithm), isLink: false };
    const bytes = readFileSync(path);
    const hadCrlf = bytes.includes("\r\n") && !bytes.subarray(0, 8000).includes(0);
    if (!hadCrlf) return { id: blobId(bytes, algorithm), isLink: false };
    const content = Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
    return { id: blobId(content, algorithm), crlfId: blobId(bytes, algorithm), isLink: false };
  } catch {
    return undefined;
  }
}

function hashInPieces(path: string | Buffer, size: number, algorithm: string): string {
  const hash = createHash(algorithm).update(`blob ${size}\0`);
  const piece = Buffer.allocUnsafe(1024 * 1024);
  const descriptor = openSync(path, "r");
  try {
    for (let length = readSync(descriptor, piece); length > 0; length = readSync(descriptor, piece)) {
      hash.update(piece.subarray(0, length));
    }
  } finally {
    closeSync(descriptor);
  }
  return hash.digest("hex");
}
