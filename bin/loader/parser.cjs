// Loads tree-sitter, from the package or from a copy.
const { setFlagsFromString } = require("node:v8");
const { PARSER_BUNDLE } = require("./builds.cjs");
const { loadBundle } = require("./bundles.cjs");
const { readWasm } = require("./runtime-copy.cjs");

const treeSitter = /** @type {typeof import("@vscode/tree-sitter-wasm")} */ (
  loadBundle(PARSER_BUNDLE, { maySetUp: false })
);

// Optimising a grammar's lexer costs V8 more time and memory than it saves. V8 refuses a code cache that was made under
// other flags, so these are set after the bundle is loaded, and taken back before any cache is saved.
setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");
process.prependOnceListener("exit", () => setFlagsFromString("--wasm-tier-up --wasm-dynamic-tiering"));

module.exports = { loadTreeSitter: () => treeSitter, readWasm };
