import { createHash } from "node:crypto";

/** Stands for a text in a header, to tell later whether it is still the same. */
export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}
