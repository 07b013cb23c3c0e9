import { randomInt } from "node:crypto";

/** The prefix and 12 random characters of a-z and 0-9, as in `hnd_a1b2c3d4e5f6`. */
export function randomId(prefix: string): string {
  return prefix + Array.from({ length: 12 }, () => randomInt(36).toString(36)).join("");
}
