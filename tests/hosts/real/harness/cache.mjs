// The pinned agent CLIs, and where they are installed. Plain JavaScript, since Node 20 runs it before vitest starts.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

/** `program` is the native binary where the package's own launcher needs an install script. */
export const PINNED = {
  claude: {
    package: "@anthropic-ai/claude-code",
    version: "2.1.358",
    program: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  },
  codex: { package: "@openai/codex", version: "0.177.3", program: ".bin/codex" },
  gemini: { package: "@google/gemini-cli", version: "0.72.0", program: ".bin/gemini" },
  opencode: { package: "opencode-ai", version: "1.19.5", program: `opencode-linux-${process.arch}/bin/opencode` },
  copilot: { package: "@github/copilot", version: "1.0.102", program: ".bin/copilot" },
  pi: { package: "@earendil-works/pi-coding-agent", version: "1.10.0", program: ".bin/pi" },
};
/** The installer behind `npx skills add`. */
const SKILLS = "1.7.4";
const NODE_22 = "22.22.0";

export const REPOSITORY = resolve(import.meta.dirname, "../../../..");
export const CACHE = resolve(process.env.AGENT_HANDOFF_HOSTS_CACHE || join(REPOSITORY, ".cache/hosts"));

const hostFolder = (host) => join(CACHE, `${host}-${PINNED[host].version}`);
const nodeFolder = join(CACHE, "node-22");
const skillsFolder = join(CACHE, `skills-${SKILLS}`);
export const skillsProgram = join(skillsFolder, "node_modules/.bin/skills");
const marker = (folder) => join(folder, ".installed");

export const programOf = (host) => join(hostFolder(host), "node_modules", PINNED[host].program);

/** pi crashes on Node 20. */
export function node22() {
  const fromConda = join(nodeFolder, "bin/node");
  return existsSync(fromConda) ? fromConda : join(nodeFolder, `node_modules/node-linux-${process.arch}/bin/node`);
}

export function findProgram(name) {
  const folders = [...(process.env.PATH ?? "").split(delimiter).filter(Boolean), "/usr/sbin", "/sbin"];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

export const isInstalled = () =>
  [...Object.keys(PINNED).map(hostFolder), nodeFolder, skillsFolder].every((folder) => existsSync(marker(folder)));

/** The caller holds the cache's lock. A folder counts only once it has its marker, so an interrupted run is redone. */
export function installMissing() {
  for (const [host, pin] of Object.entries(PINNED)) {
    const spec = `${pin.package}@${pin.version}`;
    installOnce(hostFolder(host), spec, () => npmInstall(hostFolder(host), spec) && existsSync(programOf(host)));
  }
  installOnce(skillsFolder, `skills@${SKILLS}`, () => npmInstall(skillsFolder, `skills@${SKILLS}`));
  installOnce(nodeFolder, "Node 22", () => condaInstallNode() || npmInstallNode());
}

function installOnce(folder, what, install) {
  if (existsSync(marker(folder))) return;
  console.error(`Installing ${what} into ${folder}`);
  if (!install()) throw new Error(`Could not install ${what}. See the messages above, then run the command again.`);
  writeFileSync(marker(folder), "");
}

const succeeds = (program, args) => spawnSync(program, args, { stdio: "inherit" }).status === 0;

function npmInstall(folder, spec) {
  mkdirSync(folder, { recursive: true });
  const quiet = ["--no-audit", "--no-fund", "--loglevel=error"];
  return succeeds("npm", ["install", "--prefix", folder, "--ignore-scripts", ...quiet, spec]);
}

function condaInstallNode() {
  const args = ["create", "-q", "-y", "-p", nodeFolder, "-c", "conda-forge", "nodejs>=22.19,<23"];
  return Boolean(findProgram("micromamba")) && succeeds("micromamba", args);
}

/** Second choice: this package is a third party's copy of the official binary. */
const npmInstallNode = () => npmInstall(nodeFolder, `node-linux-${process.arch}@${NODE_22}`);
