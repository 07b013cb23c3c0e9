import { createHash } from "node:crypto";

/** Stands for a text, to tell later whether it is still the same. */
export function digestOf(text: string, length = 12): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length);
}

/** A key for an entry's comments, where length counts. */
export function shortKey(...parts: string[]): string {
  return parts
    .reduce((hash, part) => hash.update(part).update("\0"), createHash("sha256"))
    .digest("hex")
    .slice(0, 8);
}
