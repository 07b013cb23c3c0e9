// The files of a clean skill folder: one SKILL.md, no source, no node_modules, and commands that run with Node alone.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isFolder, listFolder, relativePath } from "../../system/files.ts";
import { packageRoot, packageVersion, runtimeCopy } from "../../system/package.ts";
import { PI_EXTENSION } from "./hook-modules.ts";

export const SKILL_NAME = "agent-handoff-kit";
const TEXTS = ["SKILL.md", "LICENSE", "references", "templates", "bin/trace/sitecustomize.py", PI_EXTENSION];
/** This code may need packages that cannot be bundled, so it runs from the full package. */
const LEFT_OUT = /^(api|backend|http|mcp)\/|^system\/sqlite\.ts$/;
/** These only look whether there is a store, and load a bundle of their own if so. */
const LIGHT_BACKEND = ["backend/handoff-records/notices.ts", "backend/agents/identity.ts", "backend/store/location.ts"];

let files: Record<string, string> | undefined;

/** By path relative to the folder. */
export function skillFiles(): Record<string, string> {
  files ??= {
    ...Object.fromEntries(TEXTS.flatMap(filesAt).map((file) => [file, readFileSync(join(packageRoot, file), "utf8")])),
    ...runtimeCopy(kitBundles()),
    "package.json": `${JSON.stringify({ name: SKILL_NAME, version: packageVersion(), private: true }, null, 2)}\n`,
    // A project that commits this folder probably ignores `dist` and `bin`.
    ".gitignore": "!bin/\n!dist/\n*.cache\n",
  };
  return files;
}

/** Every bundle that holds no backend code. Found, not listed, so that a new kit command cannot be forgotten. */
export function kitBundles(): string[] {
  if (!isFolder(join(packageRoot, "src"))) {
    return listFolder(join(packageRoot, "dist")).flatMap((name) => /^(.*)\.cjs$/.exec(name)?.[1] ?? []);
  }
  return filesAt("src")
    .filter((file) => file.endsWith(".bundle.ts") && !reachesLeftOut(join(packageRoot, file), new Set()))
    .map((file) => file.slice("src/".length, -".bundle.ts".length));
}

function reachesLeftOut(file: string, seen: Set<string>): boolean {
  if (seen.has(file)) return false;
  seen.add(file);
  const name = relativePath(join(packageRoot, "src"), file);
  if (LEFT_OUT.test(name) && !LIGHT_BACKEND.includes(name)) return true;
  const imports = readFileSync(file, "utf8").matchAll(
    /(?:^(?:import|export) (?!type )[^;"]*|import\()"(\.[^"]+\.ts)"/gm,
  );
  return [...imports].some(([, specifier = ""]) => {
    const imported = join(dirname(file), specifier);
    return !specifier.endsWith(".bundle.ts") && existsSync(imported) && reachesLeftOut(imported, seen);
  });
}

function filesAt(name: string): string[] {
  const path = join(packageRoot, name);
  if (!isFolder(path)) return existsSync(path) ? [name] : [];
  return readdirSync(path)
    .filter((child) => !child.startsWith("."))
    .sort()
    .flatMap((child) => filesAt(`${name}/${child}`));
}
