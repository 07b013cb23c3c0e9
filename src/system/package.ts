// The only source file that may use `import.meta.url`: the bundler gives every use this file's address.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const packageRoot: string = resolve(fileURLToPath(import.meta.url), "../../..");

export function packageVersion(): string {
  const manifest: { version: string } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
  return manifest.version;
}

/** The path of a launcher in `bin/`, to be run with `process.execPath`. */
export function launcherPath(program: string): string {
  return join(packageRoot, "bin", `${program}.cjs`);
}

/** Imports a module that is not bundled, such as a user's file by its URL. A plain `import()` would become `require`. */
export function importModule(specifier: string): Promise<unknown> {
  const loader: typeof import("../../bin/loader/bundles.cjs") = requireLoader("bundles");
  return loader.importModule(specifier);
}

/** The launchers and the named bundles, by relative path: with a package.json, they run with Node alone. */
export function runtimeCopy(bundles: string[]): Record<string, string> {
  const loader: typeof import("../../bin/loader/runtime-copy.cjs") = requireLoader("runtime-copy");
  return loader.runtimeCopy(bundles);
}

export function parserFiles(): typeof import("../../bin/loader/parser.cjs") {
  return requireLoader("parser");
}

function requireLoader<Exports>(name: string): Exports {
  return createRequire(import.meta.url)(join(packageRoot, "bin/loader", `${name}.cjs`));
}
