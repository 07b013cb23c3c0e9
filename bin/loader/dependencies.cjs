// First-run set-up of a bare clone or copy, which has the source but not its dependencies.
const { spawnSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { packageRoot, pluginCopyFolder } = require("./builds.cjs");

const NPM_ARGUMENTS = ["ci", "--omit=dev", "--ignore-scripts"];
const lockfile = path.join(packageRoot, "package-lock.json");
const pluginCopy = pluginCopyFolder();
/** A plugin's dependencies lie above its copy, and so outlast an update that keeps the lockfile. */
const installRoot = pluginCopy ? path.dirname(pluginCopy) : packageRoot;
const modules = path.join(installRoot, "node_modules");
const MARKER = ".agent-handoff-lockfile";

/** @param {boolean} maySetUp */
function ensureDependencies(maySetUp) {
  if (areInstalled()) return;
  if (!maySetUp || process.env.AGENT_HANDOFF_NO_SETUP === "1") throw setUpNeeded("automatic set-up is off");
  if (process.env.CODEX_SANDBOX_NETWORK_DISABLED) throw setUpNeeded("this sandbox has no network");
  process.stderr.write("agent-handoff-kit: first run; installing the locked runtime dependencies, with scripts off.\n");
  try {
    install();
  } catch (error) {
    if (!areInstalled()) throw setUpNeeded(`set-up failed (${error instanceof Error ? error.message : error})`);
  }
}

/** @returns {boolean} */
function areInstalled() {
  // Only our own set-up leaves a marker. It goes out of date when `git pull` brings another lockfile.
  const marker = path.join(modules, MARKER);
  if (fs.existsSync(marker)) return fs.readFileSync(marker, "utf8") === lockfileHash();
  const { dependencies } = JSON.parse(fs.readFileSync(path.join(packageRoot, "package.json"), "utf8"));
  const searchPaths = require.resolve.paths("esbuild") ?? [];
  return Object.keys(dependencies).every((name) =>
    searchPaths.some((folder) => fs.existsSync(path.join(folder, name))),
  );
}

/** @returns {string} */
function lockfileHash() {
  return createHash("sha256").update(fs.readFileSync(lockfile)).digest("hex");
}

/** Installs in a scratch folder and renames it into place, so that no run ever sees half an install. */
function install() {
  fs.mkdirSync(path.join(installRoot, "dist"), { recursive: true });
  const scratch = fs.mkdtempSync(path.join(installRoot, "dist", "setup-"));
  try {
    // While a dev dependency is listed, npm installs it in spite of --omit=dev if any package has it as an optional peer.
    const manifest = JSON.parse(fs.readFileSync(path.join(packageRoot, "package.json"), "utf8"));
    fs.writeFileSync(path.join(scratch, "package.json"), JSON.stringify({ ...manifest, devDependencies: undefined }));
    if (fs.existsSync(lockfile)) fs.copyFileSync(lockfile, path.join(scratch, "package-lock.json"));
    runNpm(scratch);
    fs.writeFileSync(path.join(scratch, "node_modules", MARKER), lockfileHash());
    if (areInstalled()) return;
    if (fs.existsSync(modules)) fs.renameSync(modules, path.join(scratch, "replaced"));
    fs.renameSync(path.join(scratch, "node_modules"), modules);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** @param {string} copy Appears by rename, in place of the copies of earlier installs. */
function makePluginCopy(copy) {
  fs.mkdirSync(installRoot, { recursive: true });
  const scratch = fs.mkdtempSync(path.join(installRoot, "copying-"));
  try {
    fs.cpSync(packageRoot, scratch, { recursive: true, filter: (file) => file !== path.join(packageRoot, "tests") });
    fs.renameSync(scratch, copy);
  } catch (error) {
    fs.rmSync(scratch, { recursive: true, force: true });
    if (!fs.existsSync(copy)) throw error;
  }
  const earlier = fs.readdirSync(installRoot).filter((name) => /^package-/.test(name) && name < path.basename(copy));
  for (const name of earlier) fs.rmSync(path.join(installRoot, name), { recursive: true, force: true });
}

/** @param {string} folder */
function runNpm(folder) {
  const logFile = path.join(folder, "npm.log");
  const log = fs.openSync(logFile, "w");
  const quickFailure = ["--no-audit", "--no-fund", "--fetch-retries=0", "--fetch-timeout=60000"];
  const { status, error } = spawnSync("npm", [...NPM_ARGUMENTS, ...quickFailure], {
    cwd: folder,
    stdio: ["ignore", log, log],
    shell: process.platform === "win32",
    windowsHide: true,
  });
  fs.closeSync(log);
  if (status === 0) return;
  const code = /npm (?:error|ERR!) code (\S+)/.exec(fs.readFileSync(logFile, "utf8"))?.[1];
  throw new Error(`npm: ${code ?? error?.message ?? `exit ${status}`}`);
}

/**
 * @param {string} reason
 * @returns {Error}
 */
function setUpNeeded(reason) {
  /** @param {string} word */
  const quote = (word) => (process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`);
  const command = pluginCopy
    ? `node ${quote(path.join(packageRoot, "bin/agent-handoff.cjs"))} --version`
    : `npm ${NPM_ARGUMENTS.join(" ")} --prefix ${quote(packageRoot)}`;
  const error = new Error(
    `its dependencies are not installed, and ${reason}. Run this once, in a terminal with network access:\n` +
      `  ${command}\n` +
      "An agent should give that command to the user, and meanwhile keep the files by hand as SKILL.md describes.",
  );
  return Object.assign(error, { isSetUpNeeded: true });
}

module.exports = { ensureDependencies, makePluginCopy };
