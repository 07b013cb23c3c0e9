// A copy of the launchers with ready-made bundles, which runs with Node alone: no source, no node_modules.
const fs = require("node:fs");
const path = require("node:path");
const zlib = require("node:zlib");
const { buildFile, packageRoot, readCurrentBuild } = require("./builds.cjs");

const ORIGIN_FILE = "dist/origin.txt";
/** The parser and its grammars. A copy holds them as compressed text, at a sixth of their size. */
const WASM = ["", "-typescript", "-tsx", "-python", "-go", "-rust", "-java"].map((name) => `tree-sitter${name}.wasm`);

/**
 * @param {string[]} names The bundles to include. Others are loaded from this package for as long as it exists.
 * @returns {Record<string, string>} The copy's files, by path relative to its root.
 */
function runtimeCopy(names) {
  /** @type {Record<string, string>} */
  const files = { [ORIGIN_FILE]: originRoot() };
  for (const entry of fs.readdirSync(path.join(packageRoot, "bin"), { recursive: true, encoding: "utf8" })) {
    const file = `bin/${entry.replaceAll(path.sep, "/")}`;
    if (/\.(cjs|sh)$/.test(file)) files[file] = fs.readFileSync(path.join(packageRoot, file), "utf8");
  }
  for (const name of names) files[buildFile("dist", name).replaceAll(path.sep, "/")] = frozenBuild(name);
  for (const name of WASM) files[`dist/parser/${name}`] = zlib.gzipSync(readWasm(name)).toString("base64");
  return files;
}

/**
 * @param {string} name
 * @returns {Buffer}
 */
function readWasm(name) {
  if (!isCopy()) return fs.readFileSync(require.resolve(`@vscode/tree-sitter-wasm/wasm/${name}`));
  const text = fs.readFileSync(path.join(packageRoot, "dist/parser", name), "latin1");
  // Room for the largest grammar, so that no pieces have to be joined.
  return zlib.gunzipSync(Buffer.from(text, "base64"), { chunkSize: 2 ** 21 });
}

/** @returns {string} The package that has the source: this one, or the one that this copy was made from. */
function originRoot() {
  return isCopy() ? fs.readFileSync(path.join(packageRoot, ORIGIN_FILE), "utf8") : packageRoot;
}

/** @returns {boolean} */
function isCopy() {
  return !fs.existsSync(path.join(packageRoot, "src")) && fs.existsSync(path.join(packageRoot, ORIGIN_FILE));
}

/**
 * @param {string} name
 * @returns {string}
 */
function frozenBuild(name) {
  if (isCopy()) return fs.readFileSync(buildFile(path.join(packageRoot, "dist"), name), "utf8");
  const { buildAndKeep, externalsOf, serializeBuild } = require("./build.cjs");
  const { manifest, code } = readCurrentBuild(path.join(packageRoot, "dist"), name) ?? buildAndKeep(name);
  const externals = externalsOf(code);
  if (externals.length > 0) throw new Error(`${name} needs ${externals.join(", ")} and cannot run with Node alone.`);
  return serializeBuild({ hash: manifest.hash, inputs: {} }, code);
}

/**
 * @param {string} name
 * @param {{ maySetUp: boolean }} options
 * @returns {unknown}
 */
function loadFromOrigin(name, options) {
  const origin = originRoot();
  if (!fs.existsSync(path.join(origin, "src"))) {
    throw new Error(
      `this command needs the full package, which is no longer at ${origin}. ` +
        "Install the package again, then run `agent-handoff install`.",
    );
  }
  return require(path.join(origin, "bin/loader/bundles.cjs")).loadBundle(name, options);
}

module.exports = { loadFromOrigin, readWasm, runtimeCopy };
