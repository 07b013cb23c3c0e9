// Where builds are kept when the package folder is read-only.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { packageRoot } = require("./bundles.cjs");

/** @returns {string[]} Folders that only this user can write, best first. They may not exist yet. */
function fallbackFolders() {
  const key = createHash("sha256").update(packageRoot).digest("hex").slice(0, 16);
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

module.exports = { fallbackFolders, isPrivate };
