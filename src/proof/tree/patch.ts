// A git patch as a person reads it: file by file, the code first. The page uses it too, so it has only the names to go by.
import { FILE_NAMES, isKitData, isLockfile } from "./file-kinds.ts";

/** In reading order. */
const KINDS = ["code", "binary", "lockfile", "state"] as const;

export interface FilePatch {
  path: string;
  kind: (typeof KINDS)[number];
  /** All of it, from its `diff --git` line. */
  text: string;
}

export function inReadingOrder(patch: string): FilePatch[] {
  return patch
    .split(/(?<=\n)(?=diff --git )/)
    .filter((text) => text.trim())
    .map((text) => {
      const path = pathOf(text);
      return { path, kind: kindOf(path, text), text };
    })
    .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

function kindOf(path: string, text: string): FilePatch["kind"] {
  if (/\n(GIT binary patch|Binary files .* differ)(\n|$)/.test(text)) return "binary";
  if (Object.values<string>(FILE_NAMES).includes(path) || (isKitData(path) && path.endsWith(".md"))) return "state";
  return isLockfile(path) ? "lockfile" : "code";
}

function pathOf(text: string): string {
  const names = /^diff --git (.*)/.exec(text)?.[1] ?? "";
  // Unless the file moved, the line holds one name twice, which may itself hold spaces.
  const name = /\n(?:rename|copy) to (.*)/.exec(text)?.[1] ?? names.slice((names.length + 1) / 2).replace("b/", "");
  return name.startsWith('"') ? unquote(name) : name;
}

/** Git writes the bytes outside ASCII in octal. */
function unquote(name: string): string {
  const decode = (octals: string): string =>
    new TextDecoder().decode(Uint8Array.from(octals.split("\\").slice(1), (byte) => Number.parseInt(byte, 8)));
  return name.slice(1, -1).replace(/\\(["\\])|(?:\\[0-7]{3})+/g, (all, escaped?: string) => escaped ?? decode(all));
}
