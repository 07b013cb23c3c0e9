// Bundles one program with esbuild. Files appear by rename, so any number of first runs may race.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const {
  BUNDLE_PREFIX,
  buildFile,
  fallbackFolders,
  isPrivate,
  PARSER_BUNDLE,
  packageRoot,
  stampOf,
  tryWrite,
} = require("./builds.cjs");

/** Native code and optional peers, which are loaded from `node_modules` when first needed. */
const EXTERNAL_PACKAGES = ["libsql", "pg"];
/** On Node, tree-sitter makes a `require` of its own, which breaks a bundle. It is handed its bytes, so it needs none. */
const WITHOUT_NODE = { process: "undefined", __filename: '"/tree-sitter.js"' };

/**
 * @param {string} name
 * @returns {{ manifest: import("./builds.cjs").Manifest, code: string }}
 */
function bundle(name) {
  const startedAt = Date.now();
  const result = require("esbuild").buildSync({
    absWorkingDir: packageRoot,
    entryPoints: [`src/${name}.bundle.ts`],
    bundle: true,
    write: false,
    metafile: true,
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: "none",
    logLevel: "silent",
    platform: "node",
    target: "node20",
    format: "cjs",
    mainFields: ["module", "main"],
    external: [...EXTERNAL_PACKAGES, "*.bundle.ts"],
    loader: { ".html": "text", ".md": "text", ".sql": "text" },
    alias: { "character-entities": "./src/kit/markdown/no-entities.ts" },
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__moduleUrl", ...(name === PARSER_BUNDLE && WITHOUT_NODE) },
  });
  const linked = linkBundles(result.outputFiles[0]?.text ?? "", result.metafile.inputs);
  const code = toAscii(`(function(module,require,__moduleUrl){${linked}\n})`);
  const hash = createHash("sha256").update(code).digest("hex");
  return { manifest: { hash, inputs: stampInputs(Object.keys(result.metafile.inputs), startedAt) }, code };
}

/**
 * @param {string} code
 * @returns {string[]} The packages that a build loads from `node_modules`.
 */
function externalsOf(code) {
  return EXTERNAL_PACKAGES.filter((name) => code.includes(`require("${name}")`) || code.includes(`require("${name}/`));
}

/**
 * esbuild's synchronous API takes no plugins, so imports of other bundles are renamed in its output.
 * @param {string} code
 * @param {import("esbuild").Metafile["inputs"]} inputs
 * @returns {string}
 */
function linkBundles(code, inputs) {
  /** @type {Map<string, string>} */
  const names = new Map();
  for (const [importer, { imports }] of Object.entries(inputs)) {
    for (const { path: specifier } of imports.filter((entry) => entry.path.endsWith(".bundle.ts"))) {
      const name = path.posix.join(path.posix.dirname(importer), specifier).slice("src/".length, -".bundle.ts".length);
      if ((names.get(specifier) ?? name) !== name) throw new Error(`Two bundles are imported as ${specifier}.`);
      names.set(specifier, name);
    }
  }
  return [...names].reduce(
    (linked, [specifier, name]) => linked.replaceAll(`require("${specifier}")`, `require("${BUNDLE_PREFIX}${name}")`),
    code,
  );
}

/**
 * ASCII is read without decoding. esbuild escapes everything else except inside regular expressions.
 * @param {string} text
 * @returns {string}
 */
function toAscii(text) {
  return text.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * A dependency is represented by its package.json, which keeps the check at start-up short.
 * @param {string[]} inputs
 * @param {number} startedAt
 * @returns {Record<string, string>}
 */
function stampInputs(inputs, startedAt) {
  const files = inputs.map((input) => input.replace(/^(.*node_modules\/(?:@[^/]+\/)?[^/]+)\/.*/, "$1/package.json"));
  /** @type {Record<string, string>} */
  const stamps = {};
  for (const file of new Set([...files, "package.json", "package-lock.json", "bin/loader/build.cjs"])) {
    const stats = fs.statSync(path.resolve(packageRoot, file), { throwIfNoEntry: false });
    if (!stats) continue;
    const editedDuringBuild = stats.ctimeMs >= startedAt && stats.ctimeMs <= Date.now();
    stamps[file] = editedDuringBuild ? "edited during the build" : stampOf(stats);
  }
  return stamps;
}

/**
 * @param {import("./builds.cjs").Manifest} manifest
 * @param {string} code
 * @returns {string}
 */
function serializeBuild(manifest, code) {
  return `//${toAscii(JSON.stringify(manifest))}\n${code}`;
}

/**
 * @param {string} name
 * @returns {import("./builds.cjs").Build} Without a file if no folder could be written.
 */
function buildAndKeep(name) {
  const { manifest, code } = bundle(name);
  const dist = path.join(packageRoot, "dist");
  for (const folder of [dist, ...fallbackFolders()]) {
    try {
      fs.mkdirSync(folder, { recursive: true, mode: folder === dist ? 0o777 : 0o700 });
    } catch {
      continue;
    }
    const file = buildFile(folder, name);
    if ((folder === dist || isPrivate(folder)) && tryWrite(file, serializeBuild(manifest, code))) {
      return { manifest, code, file };
    }
  }
  return { manifest, code, file: undefined };
}

module.exports = { buildAndKeep, externalsOf, serializeBuild };
