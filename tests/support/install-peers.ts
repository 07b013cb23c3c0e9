import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../src/system/package.ts";

/** Into an ignored cache. Returns the path of each of their programs. */
export function installPeers(packages) {
  const cache = join(packageRoot, ".cache/peers", Object.values(packages).join("_"));
  if (!existsSync(join(cache, "node_modules/.package-lock.json"))) {
    mkdirSync(cache, { recursive: true });
    writeFileSync(join(cache, "package.json"), JSON.stringify({ private: true, dependencies: packages }));
    execFileSync("npm", ["install", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund"], {
      cwd: cache,
      stdio: "ignore",
    });
  }
  return (program) => join(cache, "node_modules/.bin", program);
}
