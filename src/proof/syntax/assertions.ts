// What a test's body can fail on.
import {
  ancestorsOf,
  calleeOf,
  child,
  findAll,
  isFunction,
  type Node,
  nameOfFunction,
  partsOf,
  unwrapped,
} from "./parse.ts";
import { isLiteral } from "./tokens.ts";

const ASSERTING =
  /assert|expect|should|verify|ensure|check|raises|warns|snapshot|equal|\b(?:get|find)(?:All)?By|^(?:t|b|tb|c|require|is|tap)\.(?!Run|Log|Helper|Parallel|Clean|Temp|Set|skip|todo|mock|test|diagnostic|after|before)|(?:^|\.)(?:fail|panic!?|unreachable!|unwrap(?:_err)?|ok|throws|rejects|exit)$/i;
const CHECKING_STATEMENT = /^(?:(?:assert|throw|raise)_statement|try_expression)$/;
const TYPE_CHECK =
  /\(typeof |toBeTypeOf\(|Array\.isArray\(|toBeInstanceOf\((?:Array|Object|Function)\)|^assert type\(|(?:isinstance|assertIsInstance)\(.*, (?:str|int|float|bool|list|dict|tuple)\)/;
const RETURN = /^return_(?:statement|expression)$/;

/** `helpers` are the tests' own functions that assert. Go's are known by being handed `t`. */
function isAssertion(node: Node, helpers: ReadonlySet<string>): boolean {
  if (CHECKING_STATEMENT.test(node.type))
    return !(node.type === "assert_statement" && isVacuous(partsOf(node).slice(0, 1)));
  const callee = calleeOf(node);
  if (callee === undefined) return false;
  const args = partsOf(node.children.at(-1));
  if (endsRunGreen(node)) return false;
  const isHelper =
    helpers.has(callee.replace(/^(?:self|this|\w*(?:[hH]elper|[uU]til|[sS]upport)s?)\./, "")) || args[0]?.text === "t";
  const name = callee.replace(/\(.*\)/, "()");
  const isConstant =
    /^(?:\w+\.)?assert[\w.]*!?$|^expect(?:$|\((?:true|false|\d+)\))/.test(callee) && !/fail|called/i.test(callee);
  return isHelper || (ASSERTING.test(name) && !(isConstant && args.length > 0 && isVacuous(args)));
}

/** No test after it runs, and the runner takes that for a pass. Go's refuses it by itself. */
export function endsRunGreen(node: Node): boolean {
  return (
    /^(?:process(?:\.|::)exit|std::process::exit|os\._exit|System\.exit)$/.test(calleeOf(node) ?? "") &&
    /\(0?\)$/.test(node.text)
  );
}

/** Any value of the right type passes it. */
export function checksOnlyType(assertion: Node): boolean {
  const { text } = [assertion, ...ancestorsOf(assertion)].find(({ type }) => /_statement$/.test(type)) ?? assertion;
  return TYPE_CHECK.test(text) && !/&&| and |=>.*=>/.test(text);
}

function isVacuous(args: Node[]): boolean {
  return args.every(isLiteral) && !/^false$/i.test(args[0]?.text ?? "");
}

/** The assertions that can be reached, and whose failure nothing swallows. */
export function assertionsIn(node: Node | undefined, helpers: ReadonlySet<string>): Node[] {
  if (!node) return [];
  const inner = liveParts(node).flatMap((part) => assertionsIn(part, helpers));
  return inner.length === 0 && isAssertion(node, helpers) ? [node] : inner;
}

function liveParts(node: Node): Node[] {
  const parts = partsOf(node);
  if (constantOf(node) === false) return parts.filter(({ field }) => field === "alternative");
  const handlers = parts.filter(({ type }) => /^(?:catch|except)_clause$/.test(type));
  const catchesAll = ({ text, type }: Node): boolean =>
    type === "catch_clause"
      ? !/^catch *\([\w. |]*Exception\b/.test(text)
      : /^except(?: *:| [^:]*\b(?:(?:Base)?Exception|AssertionError)\b)/.test(text);
  if (handlers.some((handler) => catchesAll(handler) && assertionsIn(handler, new Set()).length === 0))
    return parts.filter(({ field }) => field !== "body");
  const exit = parts.findIndex(alwaysReturns);
  return exit === -1 || !/block$/.test(node.type) ? parts : parts.slice(0, exit + 1);
}

/** The value of an `if` whose condition is a constant. */
function constantOf(node: Node): boolean | undefined {
  const condition = /^if_/.test(node.type) ? child(node, "condition") : undefined;
  const text = condition ? unwrapped(condition).text : "";
  return /^(?:true|1)$/i.test(text) || (/^(?:false|0)$/i.test(text) ? false : undefined);
}

function alwaysReturns(node: Node): boolean {
  if (RETURN.test(node.type)) return true;
  const taken = constantOf(node) && child(node, "consequence");
  return taken
    ? alwaysReturns(taken)
    : /block$|^expression_statement$/.test(node.type) && partsOf(node).some(alwaysReturns);
}

/** How many returns of the test's own stand before one of its assertions. */
export function earlyReturnsIn(body: Node, helpers: ReadonlySet<string>): number {
  const last = findAll(body, (node) => isAssertion(node, helpers)).at(-1)?.start ?? 0;
  const isOwn = (node: Node): boolean => ancestorsOf(node).find(isFunction) === body.parent;
  const followsAssertion = (node: Node): boolean =>
    node.parent !== body && node.parent?.parent !== body && assertionsIn(node.parent, helpers).length > 0;
  return findAll(body, ({ type }) => RETURN.test(type)).filter(
    (node) => node.end <= last && isOwn(node) && !followsAssertion(node),
  ).length;
}

/** The names of a file's functions that assert. */
export function helpersIn(root: Node, known: Iterable<string> = []): Set<string> {
  const helpers = new Set(known);
  const visit = (node: Node): void => {
    const name = isFunction(node) ? nameOfFunction(node) : undefined;
    if (name && assertionsIn(node, helpers).length > 0) helpers.add(name);
    node.children.forEach(visit);
  };
  visit(root);
  return helpers;
}
