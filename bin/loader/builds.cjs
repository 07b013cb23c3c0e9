// Where builds are kept, and whether one is current.
const fs = require("node:fs");
const path = require("node:path");

const packageRoot = path.resolve(__dirname, "../..");
const BUNDLE_PREFIX = "bundle:";
const PARSER_BUNDLE = "proof/parser";

/**
 * A build is one file. Its first line is this manifest as a comment, so the two can never disagree.
 * @typedef {{ hash: string, inputs: Record<string, string> }} Manifest
 * @typedef {{ manifest: Manifest, code: string, file: string | undefined }} Build
 */

/**
 * @param {string} folder
 * @param {string} name
 * @returns {string}
 */
function buildFile(folder, name) {
  return path.join(folder, `${name.replaceAll("/", "-")}.cjs`);
}

/**
 * @param {string} folder
 * @param {string} name
 * @returns {Build | undefined}
 */
function readCurrentBuild(folder, name) {
  const file = buildFile(folder, name);
  try {
    const content = fs.readFileSync(file, "latin1");
    const lineEnd = content.indexOf("\n");
    /** @type {Manifest} */
    const manifest = JSON.parse(content.slice(2, lineEnd));
    for (const [input, stamp] of Object.entries(manifest.inputs)) {
      if (stampOf(fs.statSync(`${packageRoot}/${input}`)) !== stamp) return undefined;
    }
    return { manifest, code: content.slice(lineEnd + 1), file };
  } catch {
    return undefined;
  }
}

/**
 * The change time is part of it because archives and copies keep the modification time.
 * @param {fs.Stats} stats
 * @returns {string}
 */
function stampOf(stats) {
  return `${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;
}

/** @returns {string[]} For a read-only package: folders that only this user can write, best first, made or not. */
function fallbackFolders() {
  const os = require("node:os");
  const key = require("node:crypto").createHash("sha256").update(packageRoot).digest("hex").slice(0, 16);
  const cacheHome = process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache");
  return [
    path.join(cacheHome, "agent-handoff-kit", key),
    path.join(os.tmpdir(), `agent-handoff-kit-${process.getuid?.() ?? "user"}-${key}`),
  ].filter(isPrivate);
}

/**
 * Code is run from these folders, so one that another user prepared must never be used.
 * @param {string} folder
 * @returns {boolean}
 */
function isPrivate(folder) {
  try {
    const stats = fs.lstatSync(folder, { throwIfNoEntry: false });
    if (!stats || !process.getuid) return true;
    return stats.isDirectory() && stats.uid === process.getuid() && (stats.mode & 0o022) === 0;
  } catch {
    return false;
  }
}

/**
 * Codex stops trusting a plugin's hooks when anything in its folder changes, and refuses them if it holds a link, as
 * node_modules does. So a package in a host's plugin cache runs from a copy, in the host's folder for plugin data.
 * @returns {string | undefined} That copy's folder, which is another for each install. It may not exist yet.
 */
function pluginCopyFolder() {
  const [, plugins, market, name] =
    /^(.*[\\/]plugins)[\\/]cache[\\/]([^\\/]+)[\\/]([^\\/]+)[\\/][^\\/]+$/.exec(packageRoot) ?? [];
  if (!plugins || fs.existsSync(path.join(packageRoot, "node_modules"))) return undefined;
  const installedAt = Math.round(fs.statSync(path.join(packageRoot, "package.json")).ctimeMs);
  return path.join(plugins, "data", `${name}-${market}`, `package-${installedAt}`);
}

/**
 * @param {string} file
 * @param {string | Buffer} content
 * @returns {boolean}
 */
function tryWrite(file, content) {
  const temporary = `${file}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
  try {
    fs.writeFileSync(temporary, content);
    fs.renameSync(temporary, file);
    return true;
  } catch {
    if (fs.existsSync(temporary)) fs.rmSync(temporary);
    return false;
  }
}

module.exports = {
  BUNDLE_PREFIX,
  buildFile,
  fallbackFolders,
  isPrivate,
  PARSER_BUNDLE,
  packageRoot,
  pluginCopyFolder,
  readCurrentBuild,
  stampOf,
  tryWrite,
};
