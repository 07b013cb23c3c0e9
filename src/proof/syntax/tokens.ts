// Code without its layout: two pieces have the same tokens if only a formatter tells them apart.
import { oneLine } from "../../system/text.ts";
import { ancestorsOf, type Node, partsOf } from "./parse.ts";

export interface Token {
  text: string;
  kind: "literal" | "name" | "mark";
  node: Node;
}

const STRING =
  /^(?:string|template_string|(?:interpreted_|raw_)?string_literal|(?:char|character|rune)_literal|regex)$/;
const NUMBER = /^(?:number|integer|float|\w*(?:int|integer|float|floating_point)_literal)$/;
const CONSTANT = /^(?:true|false|null|undefined|none|nil|null_literal|boolean_literal)$/;
/** Brackets and commas come and go with a formatter, so the tree's own nesting stands in for them. */
const NESTING =
  /^(?:(?:binary|unary|ternary|conditional|await|as)_expression|\w+_operator|arguments|argument_list|token_tree|block)$/;
const TUPLE = /^(?:tuple|tuple_pattern|tuple_expression|pattern_list|expression_list)$/;
/** Comments that a compiler or a runner obeys. */
const DIRECTIVE = /^\/\/ ?(?:go:build|\+build|@ts-(?:nocheck|ignore|expect-error))/;

export function isString({ type, isNamed }: Node): boolean {
  return isNamed && STRING.test(type);
}

export function isLiteral(node: Node): boolean {
  return isString(node) || (node.isNamed && (NUMBER.test(node.type) || CONSTANT.test(node.type)));
}

/** What a string says, whichever quotes it has. */
export function stringValue({ text }: Node): string {
  const [, , , inside = text] = /^([a-z]*#*)("""|'''|["'`])([\s\S]*)\2#*$/i.exec(text) ?? [];
  return inside.replaceAll("\r\n", "\n").replace(/\\(.)/gs, (whole, mark) => ("\"'`".includes(mark) ? mark : whole));
}

export function tokensOf(node: Node, isLeftOut: (node: Node) => boolean = () => false): Token[] {
  const tokens: Token[] = [];
  const visit = (each: Node): void => {
    const add = (text: string, kind: Token["kind"] = "mark"): unknown => tokens.push({ text, kind, node: each });
    if (isLeftOut(each) || isLayout(each)) return;
    if (each.field === "key" && isString(each)) add(stringValue(each), "name");
    else if (isLiteral(each) && !each.children.some(isInterpolation)) add(literalText(each), "literal");
    else if (each.children.length === 0 || /^string_(?:content|fragment)$/.test(each.type))
      add(
        plainText(each),
        each.type.includes("identifier") ? "name" : /^(?:string|jsx_text)/.test(each.type) ? "literal" : "mark",
      );
    else {
      const [open, close] = bracketsOf(each);
      if (open) add(open);
      each.children.forEach(visit);
      if (close) add(close);
    }
  };
  visit(node);
  return tokens;
}

export function keyOf(tokens: Token[]): string {
  return tokens.map(({ text }) => text).join("\0");
}

function isInterpolation({ type }: Node): boolean {
  return type === "template_substitution" || type === "interpolation";
}

function isLayout(node: Node): boolean {
  const { type, text, parent, isNamed } = node;
  if (type.endsWith("comment")) return !DIRECTIVE.test(text) && !isExampleOutput(node);
  if (!isNamed)
    return (
      /^[\s(),;]*$/.test(type) ||
      (type === "|" && parent?.type === "union_type") ||
      (/^[{}]$/.test(type) && isLoneBlock(parent))
    );
  const isDocstring = type === "expression_statement" && partsOf(node).every(({ type: inner }) => inner === "string");
  const isSpace = (type === "jsx_text" && !text.trim()) || (type === "jsx_expression" && /^\{["'] ["']\}$/.test(text));
  const isEmptyNew = type === "arguments" && parent?.type === "new_expression" && partsOf(node).length === 0;
  return (
    isDocstring || isSpace || isEmptyNew || /^(?:line_continuation|empty_statement|string_(?:start|end))$/.test(type)
  );
}

/** A Go example's comments are what it must print. */
function isExampleOutput(node: Node): boolean {
  return ancestorsOf(node).some(({ type, text }) => type === "function_declaration" && text.startsWith("func Example"));
}

/** rustfmt puts braces around a closure's or an arm's one expression when it grows long. */
function isLoneBlock(node: Node | undefined): boolean {
  return (
    node?.type === "block" &&
    /^(?:closure_expression|match_arm)$/.test(node.parent?.type ?? "") &&
    partsOf(node).length === 1
  );
}

function bracketsOf(node: Node): string {
  if (TUPLE.test(node.type)) return "‹›";
  return NESTING.test(node.type) && !isLoneBlock(node) ? "()" : "";
}

function plainText({ type, text }: Node): string {
  return type === "jsx_text" ? oneLine(text) : text.replace(/\\(["'`])|\r(?=\n)/g, "$1");
}

function literalText(node: Node): string {
  const { type, text } = node;
  if (type === "regex") return text.replace(/\w*$/, (flags) => [...flags].sort().join(""));
  if (isString(node)) return `${/^[a-z]*/i.exec(text)?.[0].toLowerCase().replace("u", "")}"${stringValue(node)}"`;
  if (!NUMBER.test(type)) return text;
  // Formatters write .5 as 0.5, 1.50 as 1.5, 1E+3 as 1e3, and in JavaScript 5.0 as 5.
  const value = Number(text.replaceAll("_", ""));
  if (type === "number" && !Number.isNaN(value)) return String(value);
  return type.includes("float") && !Number.isNaN(value) ? `${value}f` : text.toLowerCase();
}
