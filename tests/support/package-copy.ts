import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { repositoryRoot } from "./scratch.ts";

/** Copies the files as they are now, as a clone would have them, and returns the folder. */
export function copyRepository(folder, ...paths) {
  const args = ["ls-files", "-z", "-co", "--exclude-standard", ...paths];
  const files = execFileSync("git", args, { cwd: repositoryRoot, encoding: "utf8" }).split("\0");
  for (const file of files.filter((name) => name && existsSync(join(repositoryRoot, name)))) {
    cpSync(join(repositoryRoot, file), join(folder, file));
  }
  return folder;
}

/** Stands for `npm ci --omit=dev`, which needs a network: links to the same locked packages. */
export function giveDependencies(folder) {
  const { packages } = JSON.parse(readFileSync(join(repositoryRoot, "package-lock.json"), "utf8"));
  for (const [path, { dev }] of Object.entries(packages)) {
    if (!/^node_modules\/(@[^/]+\/)?[^/]+$/.test(path) || dev || !existsSync(join(repositoryRoot, path))) continue;
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    symlinkSync(join(repositoryRoot, path), join(folder, path));
  }
}

/** Puts an `npm` in `bin` that does the same, for where there is no network. It logs its arguments to `npm.calls`. */
export function addOfflineNpm(bin) {
  giveDependencies(bin);
  writeFileSync(join(bin, "npm"), `#!/bin/sh\necho "$@" >> "$0.calls"\ncp -R '${bin}/node_modules' .\n`, {
    mode: 0o755,
  });
}
