// Runs the TypeScript source with no build step: each `src/**/NAME.bundle.ts` is bundled on first use and kept in `dist/`.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");
const {
  BUNDLE_PREFIX,
  fallbackFolders,
  packageRoot,
  pluginCopyFolder,
  readCurrentBuild,
  tryWrite,
} = require("./builds.cjs");

/** @typedef {import("./builds.cjs").Build} Build */

/** @type {Map<string, unknown>} */
const loaded = new Map();

/**
 * @param {string} name A path below `src/`, without `.bundle.ts`.
 * @param {{ maySetUp: boolean }} [options]
 * @returns {unknown} The bundle's exports.
 */
function loadBundle(name, options = { maySetUp: true }) {
  if (!loaded.has(name)) {
    const build = readCurrentBuild(path.join(packageRoot, "dist"), name);
    loaded.set(name, build ? evaluate(build, options) : loadUnbuilt(name, options));
  }
  return loaded.get(name);
}

/**
 * @param {string} name
 * @param {{ maySetUp: boolean }} options
 * @returns {unknown}
 */
function loadUnbuilt(name, options) {
  if (!fs.existsSync(path.join(packageRoot, "src"))) return require("./runtime-copy.cjs").loadFromOrigin(name, options);
  const copy = pluginCopyFolder();
  if (copy) {
    if (!fs.existsSync(copy)) {
      require("./dependencies.cjs").ensureDependencies(options.maySetUp);
      require("./dependencies.cjs").makePluginCopy(copy);
    }
    return require(path.join(copy, "bin/loader/bundles.cjs")).loadBundle(name, options);
  }
  for (const folder of fallbackFolders()) {
    const build = readCurrentBuild(folder, name);
    if (build) return evaluate(build, options);
  }
  require("./dependencies.cjs").ensureDependencies(options.maySetUp);
  return evaluate(require("./build.cjs").buildAndKeep(name), options);
}

/**
 * @param {Build} build
 * @param {{ maySetUp: boolean }} options
 * @returns {unknown}
 */
function evaluate(build, options) {
  const bundleModule = { exports: {} };
  /** @param {string} id */
  const requireFromBundle = (id) =>
    id.startsWith(BUNDLE_PREFIX) ? loadBundle(id.slice(BUNDLE_PREFIX.length), options) : require(id);
  // Inside a bundle, every `import.meta.url` is that of the one source file that uses it.
  const moduleUrl = require("node:url").pathToFileURL(path.join(packageRoot, "src/system/package.ts")).href;
  compile(build).runInThisContext()(bundleModule, requireFromBundle, moduleUrl);
  return bundleModule.exports;
}

/** The cache is saved again by the next run, then after 4, 16, 64… seconds, and in the end about once a day. */
const LAST_GENERATION = 8;

/**
 * V8's code cache holds only the functions that earlier runs called, since each one costs time to load. It is saved again
 * now and then, so that it comes to suit the project's usual run and not just its first.
 * @param {Build} build
 * @returns {vm.Script}
 */
function compile({ manifest, code, file }) {
  if (!file) return new vm.Script(code);
  const cacheFile = `${file}.${process.versions.v8}.cache`;
  const cache = readCache(cacheFile, manifest.hash);
  const script = new vm.Script(code, { filename: file, cachedData: cache?.data });
  const kept = script.cachedDataRejected ? undefined : cache;
  if (!kept || kept.isDue) {
    const header = Buffer.from(manifest.hash + (kept ? Math.min(kept.generation + 1, LAST_GENERATION) : 0));
    process.setMaxListeners(process.getMaxListeners() + 1).once("exit", () => saveCache(cacheFile, header, script));
  }
  return script;
}

/**
 * V8 compares only the source's length, so the cache starts with the hash of the code it was made from.
 * @param {string} file
 * @param {string} hash
 * @returns {{ data: Buffer, generation: number, isDue: boolean } | undefined}
 */
function readCache(file, hash) {
  try {
    const cache = fs.readFileSync(file);
    const generation = Number(cache.toString("latin1", hash.length, hash.length + 1));
    if (cache.toString("latin1", 0, hash.length) !== hash || Number.isNaN(generation)) return undefined;
    const isDue = generation === 0 || Date.now() - fs.statSync(file).mtimeMs > 1000 * 4 ** generation;
    return { data: cache.subarray(hash.length + 1), generation, isDue };
  } catch {
    return undefined;
  }
}

/**
 * @param {string} file
 * @param {Buffer} header
 * @param {vm.Script} script
 */
function saveCache(file, header, script) {
  try {
    // The build may be read-only, or this very run may have uninstalled it.
    fs.accessSync(path.dirname(file), fs.constants.W_OK);
    fs.accessSync(file.slice(0, file.lastIndexOf(".cjs.") + ".cjs".length));
  } catch {
    return;
  }
  tryWrite(file, Buffer.concat([header, script.createCachedData()]));
}

/**
 * A real `import()`, which code compiled from a cache cannot make by itself.
 * @param {string} specifier
 * @returns {Promise<unknown>}
 */
function importModule(specifier) {
  return import(specifier);
}

module.exports = { importModule, loadBundle };
