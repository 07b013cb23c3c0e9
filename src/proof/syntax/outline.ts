// A file's tests, and the statements around them that they rest on.
import type { Splice } from "../../system/secrets/spans.ts";
import { assertionsIn, earlyReturnsIn, endsRunGreen, helpersIn } from "./assertions.ts";
import { attributesOf, type Declaration, declarationReader, type Skipping, skipCallsIn } from "./declarations.ts";
import { ancestorsOf, findAll, isFunction, type Node, partsOf, type Syntax } from "./parse.ts";
import { keyOf, type Token, tokensOf } from "./tokens.ts";

/** An import, a helper, a hook or a mock. */
export interface Scaffolding {
  /** The titles of the groups around it, outermost first. */
  groups: string[];
  node: Node;
  tokens: Token[];
  /** Its tokens, as one string. */
  code: string;
  assertions: Node[];
}

/** Its tokens are without its title, and with the head of any loop or table that it stands in. */
export interface DeclaredTest extends Scaffolding {
  title: string;
  skipping: Skipping;
  /** Whether another test's `.only` keeps it from running. */
  isShutOut: boolean;
  earlyReturns: number;
  switchOff: Splice | undefined;
}

export interface TestOutline {
  tests: DeclaredTest[];
  scaffolding: Scaffolding[];
  /** The lines on which the parser lost its way. */
  faults: number[];
}

interface Surround {
  groups: string[];
  tokens: Token[];
  skipping: Skipping;
  isOnly: boolean;
}

const SKIPPINGS: Skipping[] = ["never", "sometimes", "always"];

export function skipsMore(now: Skipping, then: Skipping): boolean {
  return SKIPPINGS.indexOf(now) > SKIPPINGS.indexOf(then);
}

function mostOf(...all: Skipping[]): Skipping {
  return all.reduce((most, each) => (skipsMore(each, most) ? each : most));
}

/** `shared` are the functions of other files that assert. */
export function outlineOf({ language, root, faults }: Syntax, shared: Iterable<string> = []): TestOutline {
  const read = declarationReader(language, root);
  const helpers = helpersIn(root, shared);
  const outline: TestOutline = { tests: [], scaffolding: [], faults };
  const chosen = new Set<DeclaredTest>();
  // Only JavaScript declares tests inside other code.
  const declaredIn = (node: Node | undefined): Node[] =>
    (node ? (language === "javascript" ? findAll(node, (each) => read(each) !== undefined) : [node]) : []).filter(read);

  const readBlock = (block: Node[], given: Surround): void => {
    const loose = block.filter(
      (statement) => declaredIn(statement).length === 0 && statement.type !== "attribute_item",
    );
    const around = { ...given, skipping: mostOf(given.skipping, ...loose.map(skippingOfStatement)) };
    for (const node of loose) {
      const [tokens, assertions] = [tokensOf(node), assertionsIn(node, helpers)];
      outline.scaffolding.push({ node, tokens, code: keyOf(tokens), assertions, groups: around.groups });
    }
    for (const statement of block) {
      const declared = declaredIn(statement);
      const head = declared[0] ? tokensOf(statement, (node) => declared.includes(node) || node.type === "await") : [];
      for (const node of declared) {
        const isConditional = ancestorsOf(node).some(
          ({ type, start }) => start >= statement.start && type === "if_statement",
        );
        const skipping = mostOf(
          around.skipping,
          isConditional && !statement.text.includes("import.meta.vitest") ? "sometimes" : "never",
        );
        readDeclared(node, read(node) as Declaration, { ...around, skipping, tokens: [...around.tokens, ...head] });
      }
    }
  };

  const readDeclared = (node: Node, declared: Declaration, around: Surround): void => {
    const { titleNode, title = titleNode?.text ?? "", body, attributes = [], switchOff } = declared;
    const isOnly = around.isOnly || declared.isOnly === true;
    const skipping = mostOf(around.skipping, declared.skipping);
    if (declared.isGroup || (language === "javascript" && declaredIn(body).length > 0)) {
      const table = /^[\w.]+\.(?:each|for)\b/.test(node.text)
        ? tokensOf(node, (each) => each === body || each === titleNode)
        : [];
      const block = body && /block$|_list$|_body$/.test(body.type) ? partsOf(body) : body ? [body] : [];
      readBlock(block, { groups: [...around.groups, title], tokens: [...around.tokens, ...table], skipping, isOnly });
      return;
    }
    const skips = body ? skipCallsIn(body) : [];
    const isPlain = (call: Node): boolean =>
      partsOf(body).some(({ start }) => start === call.start) && !/assume|importor/i.test(call.text);
    const expectsPanic = attributes.filter(({ text }) => text.includes("should_panic"));
    const isExample = language === "go" && /\/\/ (?:Unordered o|O)utput:/.test(node.text);
    const own = [...attributes, node].flatMap((part) => tokensOf(part, (each) => each === titleNode));
    const tokens = [...around.tokens, ...own];
    const test: DeclaredTest = {
      title,
      groups: around.groups,
      node,
      tokens,
      code: keyOf(tokens),
      skipping: mostOf(skipping, skips.some(isPlain) ? "always" : skips[0] ? "sometimes" : "never"),
      isShutOut: false,
      assertions: [
        ...expectsPanic,
        ...(isExample || /@Test\(expected/.test(node.text) ? [node] : []),
        ...assertionsIn(body, helpers),
      ],
      earlyReturns: body ? earlyReturnsIn(body, helpers) : 0,
      switchOff,
    };
    // In Python, a second function of the same name replaces the first.
    const hidden = outline.tests.find(
      (other) => language === "python" && other.title === title && other.node.parent === node.parent,
    );
    if (hidden) hidden.skipping = "always";
    if (isOnly) chosen.add(test);
    outline.tests.push(test);
  };

  readBlock(
    root.children.filter(({ isNamed }) => isNamed),
    { groups: [], tokens: [], skipping: findAll(root, endsRunGreen)[0] ? "sometimes" : "never", isOnly: false },
  );
  for (const test of outline.tests) test.isShutOut = chosen.size > 0 && !chosen.has(test);
  return outline;
}

/** The scaffolding that `other` does not have, in any layout. */
export function scaffoldingBeyond(outline: TestOutline | undefined, other: TestOutline | undefined): Scaffolding[] {
  const known = new Set(other?.scaffolding.map(({ code }) => code));
  return outline?.scaffolding.filter(({ tokens, code }) => tokens[0] && !known.has(code)) ?? [];
}

/** Whether the file asserts outside any test, as a script does. */
export function assertsByItself({ scaffolding }: TestOutline): boolean {
  return scaffolding.some(({ assertions }) => assertions[0]);
}

/** A statement that skips all the tests beside it. */
function skippingOfStatement(node: Node): Skipping {
  if (/^\/\/go:build ignore|^pytestmark\b[^#]*\b(?:skip|xfail)\b|^__test__ *= *False/.test(node.text)) return "always";
  const hasSkip = findAll(node, isFunction).length === 0 && skipCallsIn(node).length > 0;
  return hasSkip || /^\/\/go:build|^pytestmark\b[^#]*skipif/.test(node.text) ? "sometimes" : "never";
}

/** The statements of a source file that only its tests use, each with its attributes. */
export function inlineTests({ language, root }: Syntax): Node[] {
  return partsOf(root).flatMap((node) => {
    if (language === "javascript") return /^if *\(import\.meta\.vitest\b/.test(node.text) ? node : [];
    if (language === "python")
      return /^class \w+\([^)]*TestCase\)/.test(node.text) && /def test/.test(node.text) ? node : [];
    const attributes = language === "rust" && node.type !== "attribute_item" ? attributesOf(node) : [];
    const isForTests = attributes.some(({ text }) => /^#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*test\b)/.test(text));
    return isForTests ? [...attributes, node] : [];
  });
}
