// The comment that `init` puts in each file. It carries the format version, and in TASK_STATE.md where the task began.
import { KitError } from "../../system/errors.ts";
import type { Span } from "../../system/secrets/spans.ts";

export const FORMAT_VERSION = 2;

export interface Header extends Span {
  /** `format`, and in TASK_STATE.md: `start` (a commit), `branch`, and once archived `ended` and `from`. */
  values: Record<string, string>;
}

/** Hand-written files have none, and are read as format 1. */
export function readHeader(text: string): Header | undefined {
  const start = text.indexOf("<!-- agent-handoff-kit format=");
  const close = start === -1 ? -1 : text.indexOf("-->", start);
  if (close === -1 || (start > 0 && !/[\r\n]/.test(text[start - 1] ?? ""))) return undefined;
  const pairs = [...text.slice(start, close).matchAll(/(\w+)=(\S+)/g)];
  const values = Object.fromEntries(pairs.map(([, name, value]) => [name, decodeToken(value ?? "")]));
  return { start, end: close + 3, values };
}

export function writeHeader(values: Record<string, string | undefined> = {}): string {
  const pairs = Object.entries({ format: String(FORMAT_VERSION), ...values }).flatMap(([name, value]) =>
    value ? [`${name}=${encodeToken(value)}`] : [],
  );
  return `<!-- agent-handoff-kit ${pairs.join(" ")} -->`;
}

export function checkFormatVersion(path: string, version: number): void {
  if (version <= FORMAT_VERSION) return;
  throw new KitError(
    "unsupported_version",
    `${path} is in format ${version}, and this release reads up to ${FORMAT_VERSION}. Upgrade agent-handoff-kit.`,
  );
}

/** A word that can stand inside a comment and a comma-separated list. Letters of any script stay readable. */
export function encodeToken(text: string): string {
  return text.replace(/[^\p{L}\p{N}_./|()-]|-(?=-)/gu, (character) =>
    [...Buffer.from(character)].map((byte) => `%${byte.toString(16).padStart(2, "0")}`).join(""),
  );
}

export function decodeToken(token: string): string {
  return token.replace(/(?:%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
}
