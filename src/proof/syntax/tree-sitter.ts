// The parser, and each grammar, is loaded when a file first needs it.
import type { Parser } from "@vscode/tree-sitter-wasm";
import { parserFiles } from "../../system/package.ts";

let runtime: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

export function parserFor(grammar: string): Promise<Parser> {
  const parser = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, parser);
  return parser;
}

async function load(grammar: string): Promise<Parser> {
  const { loadTreeSitter, readWasm } = parserFiles();
  const { Language, Parser } = loadTreeSitter();
  runtime ??= Parser.init({ wasmBinary: readWasm("tree-sitter.wasm") } as never);
  await runtime;
  return new Parser().setLanguage(await Language.load(readWasm(`tree-sitter-${grammar}.wasm`)));
}
