// A bundle of its own, because tree-sitter's loader is built with other settings. See bin/loader/build.cjs.
export { Language, Parser } from "@vscode/tree-sitter-wasm";
