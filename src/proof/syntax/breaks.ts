// Ways to make one changed line wrong. Each changes what the line computes, and removes it only where nothing else can.
import type { Splice } from "../../system/secrets/spans.ts";
import { oneLine } from "../../system/text.ts";
import { changesTo, lastResortFor, type Mutation } from "./mutations.ts";
import {
  ancestorsOf,
  calleeOf,
  child,
  findAll,
  isFunction,
  type Language,
  type Node,
  nameOfFunction,
  partsOf,
  type Syntax,
} from "./parse.ts";
import { isLiteral, isString, tokensOf } from "./tokens.ts";

export interface Break {
  /** In words for the reader: "a < b → a <= b". */
  change: string;
  /** False for a removal. */
  isReplacement: boolean;
  splice: Splice;
}

export interface BreakableLine {
  line: number;
  /** Those that any test of the line should notice come first. */
  breaks: Break[];
  /** What is wrong with it, where that takes no run to see. */
  flaw?: string | undefined;
}

const MOST_BREAKS_A_LINE = 5;
const INERT =
  /comment$|^(?:import|future_import|use_decl|package_|extern_crate|type_(?:annotation|alias|argument|parameter|decl)|type$|interface_decl|ambient_decl|enum_(?:decl|item)|struct_item|array_type|decorator|(?:inner_)?attribute_item|(?:marker_)?annotation|macro_definition|assert_statement|match_pattern)/;
const LOGGING =
  /^(?:[\w.]*\.)?(?:_*(?:console|s?log|logger|logging|logrus|tracing|warnings|debug)\w*(?:\(.*\))?(?:\.|::)[\w.()]+!?|(?:log|debug|print|dbg|trace|info|warn|error|e?print(?:ln)?)!|log|debug|print|fmt\.Print\w*|System\.(?:out|err)\.\w+)$/i;
/** Their arguments are a message's text, or a module's name. */
const WORDS_ONLY =
  /(?:Error|Exception|Warning|errors\.(?:New|Wrap\w*)|Errorf|panic!?|\.expect|bail!|anyhow!|\.context|^Symbol|^Err)$/;
/** Where Rust and Go word an error. */
const ERROR_TEXT = /^(?:impl\b[^{]*\bDisplay for \w*Err(?:or)?\b|func \([^)]*\) Error\(\) string)/;
const NEVER_IN_TESTS = /^\(?(?:__name__ *==|(?:typing\.)?TYPE_CHECKING|require\.main *===)/;

/** `calledWithArguments` are the functions to which a test passes something. */
export function breaksIn(
  { language, root }: Syntax,
  lines: ReadonlySet<number>,
  calledWithArguments: ReadonlySet<string>,
): BreakableLine[] {
  const [mutations, lastResorts, flaws] = [[] as Mutation[], [] as Mutation[], new Map<number, string>()];
  const assignments = findAll(root, (node) => lines.has(node.line) && /assignment/.test(node.type));
  const visit = (node: Node): void => {
    if (!node.isNamed || doesNothing(node) || isStartingValue(node, assignments)) return;
    const flaw = lines.has(node.line) ? flawOf(node, language, calledWithArguments) : undefined;
    if (flaw) flaws.set(flaw.line, flaw.text);
    mutations.push(...changesTo(node, language));
    lastResorts.push(...lastResortFor(node, language));
    if (!WORDS_ONLY.test(calleeOf(node) ?? "") && !/^(?:throw|raise)_/.test(node.type)) node.children.forEach(visit);
  };
  visit(root);

  return [...lines].flatMap((line) => {
    const own = mutations.filter((each) => each.line === line).sort((a, b) => a.subtlety - b.subtlety);
    const telling = own.filter(({ isIncidental }) => !isIncidental);
    const resorts = lastResorts.filter((each) => each.line === line);
    // The last resort also serves where the others do not compile.
    const chosen = [
      ...(telling[0] ? telling : own.slice(0, 1)).slice(0, MOST_BREAKS_A_LINE),
      ...resorts.filter(({ node }) => !telling[0] && node === resorts[0]?.node),
    ];
    const flaw = flaws.get(line);
    return chosen[0] || flaw ? { line, flaw, breaks: flaw ? [] : chosen.map(toBreak) } : [];
  });
}

function toBreak({ node, text, shown = text }: Mutation): Break {
  // Long code is shown from just before where it differs.
  const same = [...node.text].findIndex((letter, index) => letter !== shown[index]);
  const from = shown && same > 40 ? same - 20 : 0;
  const code = (words: string): string => (from ? "…" : "") + oneLine(words.slice(from).replaceAll("`", "'"), 60);
  const change = shown ? `${code(node.text)} → ${code(shown)}` : `${code(node.text)} removed`;
  return { change, isReplacement: shown !== "", splice: { start: node.start, end: node.end, text } };
}

function doesNothing(node: Node): boolean {
  const callee = calleeOf(node) ?? "";
  if (
    INERT.test(node.type) ||
    (/^(?:impl_item|method_declaration)$/.test(node.type) && ERROR_TEXT.test(node.text)) ||
    /^(?:require|import|(?:debug_)?assert\w*!|unreachable!)$/.test(callee) ||
    (LOGGING.test(callee) && !/^(?:Math|math|np)\./.test(callee))
  )
    return true;
  if (node.type === "export_statement") return child(node, "source") !== undefined;
  if (node.type === "expression_statement")
    return partsOf(node).every((part) => isString(part) || doesNothing(part) || /^__\w+__ *=/.test(part.text));
  if (!/^if_/.test(node.type) || child(node, "alternative")) return false;
  const body = child(node, "consequence");
  const statements = /block$/.test(body?.type ?? "") ? partsOf(body) : body ? [body] : [];
  return (
    NEVER_IN_TESTS.test(child(node, "condition")?.text ?? "") ||
    (statements.length > 0 && statements.every(doesNothing))
  );
}

/** `let seen = false` is often overwritten before it is read. The changed lines that set it get the breaks. */
function isStartingValue(node: Node, assignments: Node[]): boolean {
  const [name, value] = [child(node, "name", "left", "pattern"), child(node, "value", "right")];
  if (!/^(?:variable_declarator|assignment|(?:let|short_var)_declaration)$/.test(node.type)) return false;
  if (!/^(?:false|0)$/i.test(value?.text ?? "")) return false;
  const ancestors = ancestorsOf(node);
  // In Python a result in one branch looks the same.
  if (node.type === "assignment" && !isFunction(ancestors[2] ?? node)) return false;
  const scope = (!name?.text.includes(".") && ancestors.find(isFunction)) || ancestors.at(-1);
  return assignments.some(
    (each) => each.start > node.end && each.end <= (scope?.end ?? 0) && child(each, "left")?.text === name?.text,
  );
}

/** A test of either of these notices a break, though the work is not done. */
function flawOf(
  node: Node,
  language: Language,
  calledWithArguments: ReadonlySet<string>,
): { line: number; text: string } | undefined {
  const body = child(node, "body") ?? partsOf(node).at(-1);
  const statements = /block$/.test(body?.type ?? "")
    ? partsOf(body).filter((part) => !doesNothing(part))
    : body
      ? [body]
      : [];
  const catchesAll =
    node.type === "catch_clause"
      ? language !== "java" || /\((?:Exception|Throwable)\b/.test(node.text)
      : /^except(?: +(?:Base)?Exception\b[^:]*)?:/.test(node.text);
  if (
    /^(?:catch|except)_clause$/.test(node.type) &&
    catchesAll &&
    statements.every(({ type }) => type === "pass_statement")
  )
    return { line: node.line, text: "it swallows every error" };
  if (!isFunction(node) || statements.length !== 1) return undefined;
  const [only] = statements as [Node];
  const result = tokensOf(only).filter(({ text }) => text !== "return");
  const isConstant = result.some((token) => isLiteral(token.node)) && result.every(({ kind }) => kind !== "name");
  const name = nameOfFunction(node) ?? "";
  if (!isConstant || !calledWithArguments.has(name) || /\b(?:this|self)\b/.test(only.text)) return undefined;
  return {
    line: only.line,
    text: `it returns ${oneLine(only.text.replace(/^return |;$|`/g, ""), 40)} whatever it is given`,
  };
}
