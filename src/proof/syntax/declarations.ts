// How each language declares a test, a group of tests, and that one is not to run.
import type { Splice } from "../../system/secrets/spans.ts";
import { calleeOf, child, findAll, isFunction, type Language, type Node, partsOf } from "./parse.ts";
import { isString, stringValue } from "./tokens.ts";

export type Skipping = "never" | "sometimes" | "always";

export interface Declaration {
  isGroup: boolean;
  /** As written, with any placeholders, where that is not the text of `titleNode`. */
  title?: string;
  /** The part that only names it. */
  titleNode: Node | undefined;
  body: Node | undefined;
  /** Rust's attributes, which stand beside a function and not in it. */
  attributes?: Node[];
  skipping: Skipping;
  isOnly?: boolean;
  /** Keeps the runner from running it, and the file compiling. */
  switchOff?: Splice | undefined;
}

type DeclarationReader = (node: Node) => Declaration | undefined;

export function declarationReader(language: Language, root: Node): DeclarationReader {
  return language === "javascript" ? javascript(root) : { python, go, rust, java }[language];
}

function skippingBy(marks: string, always: RegExp, sometimes: RegExp): Skipping {
  return always.test(marks) ? "always" : sometimes.test(marks) ? "sometimes" : "never";
}

function before({ start }: Node, text: string): Splice {
  return { start, end: start, text };
}

const JS_NAMES = "test it specify describe suite context xit xtest xdescribe xcontext fit fdescribe".split(" ");
const JS_MODIFIERS =
  /^(?:test|it|describe|suite|skip|only|todo|each|for|concurrent|sequential|serial|parallel|fails|failing|fixme|skipIf|runIf|if|ignore|shuffle|prop)$/;
const JS_ALIAS =
  /(\w+)(?:\s*,\s*\{[^}]*\})?\s*(?:from\s*|=\s*require\()["'](?:node:test|ava|tape?)["']|\b(?:test|it)(?: as |: ?)(\w+)[\s\w,]*\}\s*(?:from|=\s*require)|(\w+) = \w+\.extend[<(]/g;

function javascript(root: Node): DeclarationReader {
  const aliases = Array.from(root.text.matchAll(JS_ALIAS), (match) => match[1] ?? match[2] ?? match[3] ?? "");
  const names = new Set([...JS_NAMES, ...aliases]);
  return (node) => {
    if (node.type !== "call_expression") return undefined;
    const callee = child(node, "function") as Node;
    const [first = "", ...modifiers] = chainOf(callee);
    const isKnown = names.has(first) || (/^(?:t|Deno|QUnit)$/.test(first) && modifiers[0] === "test");
    if (!isKnown || !modifiers.every((name) => JS_MODIFIERS.test(name))) return undefined;
    const args = partsOf(child(node, "arguments"));
    const [titleNode] = args.filter((each, index) => index === 0 && !isFunction(each));
    const run = args.findLast(isFunction);
    if (!run && !(titleNode && (isString(titleNode) || args.length > 1))) return undefined;
    const marks = [first, ...modifiers].join(" ");
    const options = args.find(({ type }) => type === "object")?.text ?? "";
    const hasNoBody = args.length === 1 && !run;
    return {
      isGroup: /describe|suite|context/.test(marks),
      title: titleNode && isString(titleNode) ? stringValue(titleNode) : `\${${titleNode?.text ?? ""}}`,
      titleNode,
      body: child(run, "body") ?? (hasNoBody ? undefined : args.at(-1)),
      skipping: hasNoBody
        ? "always"
        : skippingBy(
            `${marks} ${options}`,
            /^x|^[\w ]* (?:skip|todo|fails|failing|fixme|ignore)\b|\b(?:skip|todo|ignore|fails): *(?:true|["'`])/,
            / (?:skipIf|runIf|if)\b|\b(?:skip|todo|ignore)\b(?!: *false)/,
          ),
      isOnly: /^f(?:it|describe)\b|^[\w ]* only\b|\bonly: *true/.test(`${marks} ${options}`),
      switchOff:
        callee.type === "identifier" && !first.startsWith("x")
          ? before({ ...callee, start: callee.end }, ".skip")
          : undefined,
    };
  };
}

/** `test.skipIf(x).each(rows)` gives test, skipIf and each. */
function chainOf(node: Node | undefined): string[] {
  if (!node) return [];
  if (/^require\(.node:test.\)$/.test(node.text)) return ["test"];
  if (node.type === "call_expression") return chainOf(child(node, "function"));
  return node.type === "member_expression"
    ? [...chainOf(child(node, "object")), child(node, "property")?.text ?? ""]
    : [node.text];
}

function python(node: Node): Declaration | undefined {
  const definition = node.type === "decorated_definition" ? child(node, "definition") : node;
  const titleNode = /^(?:function|class)_definition$/.test(definition?.type ?? "")
    ? child(definition, "name")
    : undefined;
  if (!titleNode) return undefined;
  const isGroup = definition?.type === "class_definition";
  const decorators = node.children.flatMap(({ type, text }) => (type === "decorator" ? text.replace(/\(.*/s, "") : []));
  if (!isGroup && (!titleNode.text.startsWith("test") || decorators.some((name) => name.endsWith("fixture"))))
    return undefined;
  const skipping = skippingBy(decorators.join(" "), /\b(?:skip|xfail|expectedFailure)\b/, /skip/i);
  const switchOff = before(titleNode, "_");
  return { isGroup, titleNode, body: child(definition, "body"), skipping, switchOff };
}

export function isGoTest(name: string): boolean {
  return /^(?:Test(?!Main$)|Fuzz|Example)(?![a-z])/.test(name);
}

function go(node: Node): Declaration | undefined {
  const titleNode = /^(?:function|method)_declaration$/.test(node.type) ? child(node, "name") : undefined;
  if (!titleNode || !isGoTest(titleNode.text)) return undefined;
  const switchOff = before(titleNode, "x");
  return { isGroup: false, titleNode, body: child(node, "body"), skipping: "never", switchOff };
}

export function attributesOf(node: Node): Node[] {
  const siblings = partsOf(node.parent);
  const earlier = siblings.slice(0, siblings.indexOf(node));
  return earlier.slice(earlier.findLastIndex(({ type }) => type !== "attribute_item") + 1);
}

function rust(node: Node): Declaration | undefined {
  if (node.type !== "function_item" && node.type !== "mod_item") return undefined;
  const attributes = attributesOf(node);
  const marks = attributes.map(({ text }) => text.replace(/\s+/g, "")).join("");
  const isGroup = node.type === "mod_item";
  if (!isGroup && !/#\[(?:\w+::)*\w*(?:test|test_case|quickcheck)[\](]/.test(marks)) return undefined;
  const skipping = skippingBy(marks, /#\[ignore/, /#\[cfg(?!\(test\))/);
  const switchOff = skipping === "never" ? before(node, "#[ignore] ") : undefined;
  return { isGroup, titleNode: child(node, "name"), body: child(node, "body"), attributes, skipping, switchOff };
}

function java(node: Node): Declaration | undefined {
  if (node.type !== "method_declaration" && node.type !== "class_declaration") return undefined;
  const annotations = partsOf(node.children.find(({ type }) => type === "modifiers"));
  const marks = annotations.map(({ text }) => text).join(" ");
  const isGroup = node.type === "class_declaration";
  const mark = annotations.find((each) => /Test(?:Factory|Template)?$/.test(child(each, "name")?.text ?? ""));
  const isByName = /^public void test\w*\(\)/.test(node.text);
  if (!isGroup && !mark && !isByName) return undefined;
  const skipping = skippingBy(marks, /[@.](?:Disabled|Ignore)\b|enabled *= *false/, /[@.](?:Dis|En)abled\w/);
  const switchOff = mark && { start: mark.start, end: mark.end, text: "" };
  return { isGroup, titleNode: child(node, "name"), body: child(node, "body"), skipping, switchOff };
}

/** `t.skip()`, `t.Skip()`, `pytest.skip()`, `self.skipTest()`, JUnit's assumptions. */
export function skipCallsIn(node: Node): Node[] {
  return findAll(node, (each) =>
    /^(?:(?:t|ctx|context|this|test|pytest|self|s\.T\(\))\.(?:[sS]kip(?:f|Now|Test)?|todo|fixme|xfail|importorskip)|skip|pending|(?:Assum\w+\.)?assume\w+)$/.test(
      calleeOf(each) ?? "",
    ),
  );
}
