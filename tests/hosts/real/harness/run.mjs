// npm run test:hosts [-- vitest arguments]: installs the pinned CLIs, then runs vitest where only loopback exists.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CACHE, findProgram, installMissing, isInstalled, REPOSITORY } from "./cache.mjs";

/** Program, and the Debian package that has it. */
const REQUIRED = { unshare: "util-linux", flock: "util-linux", ip: "iproute2", git: "git", tmux: "tmux" };

/** The tests' PATH is built from this list, so that it cannot reach an agent CLI that the developer has installed. */
const TOOLS =
  `awk base64 basename bash cat chmod cmp cp cut date dd diff dirname echo env expr false find getconf git grep
  gzip head id kill ldd ln locale ls mkdir mkfifo mktemp mv nohup npm npx od pgrep printenv printf ps pwd readlink realpath
  rg rm rmdir script sed seq setsid sh sha256sum sleep sort stat stty tail tar tee test timeout tmux touch tr true tty uname
  uniq wc which whoami xargs`.split(/\s+/);

function checkMachine() {
  if (process.platform !== "linux") throw new Error("These tests need Linux, for its network namespaces.");
  const missing = Object.keys(REQUIRED).filter((name) => !findProgram(name));
  if (missing.length === 0) return;
  const packages = new Set(missing.map((name) => REQUIRED[name]));
  throw new Error(`Not found: ${missing.join(", ")}. On Debian: apt-get install ${[...packages].join(" ")}`);
}

function installUnderLock() {
  mkdirSync(CACHE, { recursive: true });
  const args = [join(CACHE, "lock"), process.execPath, import.meta.filename, "--install-only"];
  return spawnSync("flock", args, { stdio: "inherit" }).status === 0;
}

function linkTools(folder) {
  mkdirSync(folder);
  symlinkSync(process.execPath, join(folder, "node"));
  for (const name of TOOLS) {
    const program = findProgram(name);
    if (program) symlinkSync(program, join(folder, name));
  }
}

function runIsolated(vitestArgs) {
  const scratch = mkdtempSync(join(tmpdir(), "agent-handoff-hosts-"));
  try {
    const tools = join(scratch, "tools");
    linkTools(tools);
    const env = { PATH: tools, HOME: scratch, LANG: "C.UTF-8" };
    for (const name of ["CI", "NO_COLOR", "TERM", "AGENT_HANDOFF_KEEP_WORLDS", "AGENT_HANDOFF_SLOW_TESTS"])
      env[name] = process.env[name];
    Object.assign(env, { AGENT_HANDOFF_HOSTS_CACHE: CACHE, AGENT_HANDOFF_HOSTS_TOOLS: tools });
    const namespaces = process.getuid() === 0 ? ["--net"] : ["--net", "--map-root-user"];
    const withLoopback = ["sh", "-c", '"$0" link set lo up && exec "$@"', findProgram("ip")];
    const vitest = ["node", "node_modules/vitest/vitest.mjs", "run", "--config", "tests/hosts/real/vitest.config.ts"];
    const args = [...namespaces, ...withLoopback, ...vitest, ...vitestArgs];
    return spawnSync(findProgram("unshare"), args, { cwd: REPOSITORY, env, stdio: "inherit" }).status ?? 1;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

try {
  const args = process.argv.slice(2);
  checkMachine();
  if (args[0] === "--install-only") installMissing();
  else process.exitCode = isInstalled() || installUnderLock() ? runIsolated(args) : 2;
} catch (error) {
  console.error(`test:hosts: ${error.message}`);
  process.exitCode = 2;
}
