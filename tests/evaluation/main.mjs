// npm run evaluate [-- VITEST ARGUMENTS], or npm run evaluate -- --history REPO [OPTIONS].
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const args = process.argv.slice(2);
if (args.some((arg) => arg.startsWith("--history"))) {
  (await import("tsx/esm/api")).register();
  await (await import("./history.mjs")).main(args);
} else {
  const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
  const vitest = [path("../../node_modules/vitest/vitest.mjs"), "run", "--config", path("vitest.config.ts")];
  process.exitCode = spawnSync(process.execPath, [...vitest, ...args], { stdio: "inherit" }).status ?? 1;
}
