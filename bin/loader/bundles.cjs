// Runs the TypeScript source with no build step: each `src/**/NAME.bundle.ts` is bundled on first use and kept in `dist/`.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");
const { BUNDLE_PREFIX, fallbackFolders, packageRoot, pluginCopyFolder, readCurrentBuild } = require("./builds.cjs");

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

/**
 * @param {Build} build
 * @returns {vm.Script}
 */
function compile({ manifest, code, file }) {
  if (!file) return new vm.Script(code);
  const cacheFile = `${file}.${process.versions.v8}.cache`;
  try {
    const cache = fs.readFileSync(cacheFile);
    // V8 compares only the source's length, so the cache starts with the hash of the code it was made from.
    if (cache.toString("latin1", 0, manifest.hash.length) === manifest.hash) {
      const script = new vm.Script(code, { filename: file, cachedData: cache.subarray(manifest.hash.length) });
      if (!script.cachedDataRejected) return script;
    }
  } catch {
    // No cache yet.
  }
  return require("./build.cjs").compileAndCache(code, file, cacheFile, manifest.hash);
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
