// What can be put in the place of one expression or statement.
import {
  ancestorsOf,
  calleeOf,
  child,
  findAll,
  isFunction,
  type Language,
  type Node,
  partsOf,
  unwrapped,
} from "./parse.ts";
import { isLiteral, isString, stringValue } from "./tokens.ts";

export interface Mutation {
  node: Node;
  text: string;
  /** What it amounts to, where `text` has more in it to keep a compiler content. Empty for a removal. */
  shown?: string | undefined;
  line: number;
  /** From 0, for one that any test of the line should notice. */
  subtlety: number;
  /** A literal that is no result, such as an option. It is broken only where its line has nothing else. */
  isIncidental?: boolean;
}

const pairs = (list: string): Map<string, string> =>
  new Map(list.split(", ").map((pair) => pair.split(" ") as [string, string]));
const OPERATORS = pairs(
  "+ -, - +, * /, / *, // *, % *, ** *, << >>, >> <<, & |, | &, += -=, -= +=, *= /=, /= *=, ++ --, -- ++, && ||, || &&, ?? &&, and or, or and",
);
const BOUNDARIES = pairs("< <=, <= <, > >=, >= >");
const METHODS = pairs(
  "min max, max min, some every, every some, any all, all any, floor ceil, ceil floor, round trunc, Min Max, Max Min, " +
    "startsWith endsWith, endsWith startsWith, startswith endswith, endswith startswith, starts_with ends_with, HasPrefix HasSuffix, " +
    "toLowerCase toUpperCase, toUpperCase toLowerCase, lower upper, upper lower, ToLower ToUpper, ToUpper ToLower, to_lowercase to_uppercase",
);
/** A call of one of these can be left out, and its result keeps its type. */
const REFINING = /^(?:trim\w*|[lr]?strip|filter|slice|substring|sort|toSorted|reverse|toReversed|replace(?:All)?|abs)$/;
const COMPARISON = /^(?:[<>]=?|[!=]==?|(?:not )?in|is(?: not)?|instanceof)$/;
const LOGIC = /^(?:&&|\|\||and|or)$/;
const BINARY =
  /^(?:binary_(?:expression|operator)|(?:boolean|comparison)_operator|augmented_assignment\w*|compound_assignment_expr|assignment_(?:statement|expression)|update_expression|(?:inc|dec)_statement)$/;
const RESULT_HOLDER =
  /^(?:return_\w+|(?:ternary|conditional)_expression|arrow_function|lambda|array|list|block|match_arm|expression_list|pair|assignment\w*|variable_declarator|(?:required|default)_parameter|(?:const|static)_item|let_declaration)$/;

function operatorOf(node: Node): Node | undefined {
  return BINARY.test(node.type) ? node.children.find(({ isNamed }) => !isNamed) : undefined;
}

/** The `if`, loop or choice that this expression decides. */
function decidedBy(node: Node): Node | undefined {
  const { parent, field } = node;
  if (!parent || node.type.startsWith("let_")) return undefined;
  if (parent.type === "parenthesized_expression") return decidedBy(parent);
  const isCondition =
    (field === "condition" && !parent.type.startsWith("switch")) ||
    parent.type === "if_clause" ||
    (parent.type === "conditional_expression" && partsOf(parent)[1] === node) ||
    (parent.type === "for_statement" && node.type === "binary_expression");
  return isCondition ? parent : undefined;
}

function isTruthValue(node: Node): boolean {
  const inner = unwrapped(node);
  const operator = operatorOf(inner)?.text ?? "";
  if (LOGIC.test(operator)) return partsOf(inner).every(isTruthValue) || decidedBy(inner) !== undefined;
  return (
    COMPARISON.test(operator) ||
    inner.type === "comparison_operator" ||
    decidedBy(inner) !== undefined ||
    (/^(?:unary_expression|not_operator)$/.test(inner.type) && /^(?:!|not\b)/.test(inner.text))
  );
}

/** The `&&` or `||` of a condition that this is one side of. */
function logicAround({ parent }: Node): string | undefined {
  if (parent?.type === "parenthesized_expression") return logicAround(parent);
  const operator = parent && operatorOf(parent)?.text;
  return parent && LOGIC.test(operator ?? "") && (isTruthValue(parent) || logicAround(parent)) ? operator : undefined;
}

export function changesTo(node: Node, language: Language): Mutation[] {
  if (node.type === "parenthesized_expression") return [];
  const found: Mutation[] = [];
  const operator = operatorOf(node);
  const add = (text: string, subtlety: number, more?: Partial<Mutation>): unknown =>
    found.push({ node, text, subtlety, line: node.line, ...more });
  const swap = (part: Node, text: string, subtlety: number): unknown =>
    add(node.text.slice(0, part.start - node.start) + text + node.text.slice(part.end - node.start), subtlety, {
      line: part.line,
    });
  const force = (value: boolean, subtlety: number): void => {
    const shown = language === "python" ? (value ? "True" : "False") : String(value);
    // The condition stays, or its variables would be unused, and TypeScript would lose what it narrows.
    add(language === "python" ? shown : `(${value ? "true ||" : "false &&"} (${node.text}))`, subtlety, { shown });
  };

  const [logic, decided] = [logicAround(node), decidedBy(node)];
  const isLogic = LOGIC.test(operator?.text ?? "");
  // A loop that never ends would only cost a time-out.
  const isLoop = /^(?:while|for|do)_/.test(decided?.type ?? "");
  if (logic && operator?.text !== logic && !isLoop) force(/&&|and/.test(logic), 2);
  else if (!logic && isTruthValue(node) && !isLiteral(node)) {
    const neutral = isLogic ? /&&|and/.test(operator?.text ?? "") : undefined;
    for (const value of isLoop ? [false] : [false, true]) if (value !== neutral) force(value, Number(value));
  }
  const [boundary, opposite] = [BOUNDARIES.get(operator?.text ?? ""), OPERATORS.get(operator?.text ?? "")];
  if (operator && boundary && (isLoop || !isClamp(node, decided))) swap(operator, boundary, 3);
  const isStep = /^(?:increment|update)$/.test(node.field ?? "");
  if (operator && opposite && !isStep && !(isLogic && (logic || isTruthValue(node)))) swap(operator, opposite, 0);
  if (/^unary_(?:expression|operator)$/.test(node.type) && node.text[0] === "-") add(node.text.slice(1), 1);

  const callee = calleeOf(node) ? child(node, "function") : undefined;
  const method = calleeOf(node)
    ? (child(callee, "property", "attribute", "field") ?? child(node, "name") ?? callee)
    : undefined;
  const owner = child(callee ?? node, "object", "value");
  if (
    method &&
    METHODS.has(method.text) &&
    (method !== callee || language !== "javascript") &&
    !(method.text === "round" && language === "python")
  )
    swap(method, METHODS.get(method.text) ?? "", 1);
  else if (
    method &&
    owner &&
    REFINING.test(method.text) &&
    !/^(?:Math|np)$/.test(owner.text) &&
    partsOf(node.children.at(-1)).length + Number(method.text !== "slice") > 0
  )
    add(owner.text, 2, { line: method.line });
  if (node.type === "regex" && /^\/\^|[^\\]\$\/\w*$/.test(node.text))
    add(node.text.replace(/(?<=^\/)\^|(?<!\\)\$(?=\/\w*$)/, ""), 3);
  // In Go, what is returned beside an error is not to be used.
  const isBesideError =
    node.parent?.type === "expression_list" && /^return .*, .*[eE]rr/s.test(node.parent.parent?.text ?? "");
  // Rust's `pair.0` names a field.
  const isValue = isLiteral(node) && !/^(?:key|field)$/.test(node.field ?? "") && !isBesideError;
  const other = isValue ? otherLiteral(node, language) : undefined;
  const isResult =
    RESULT_HOLDER.test(node.parent?.type ?? "") ||
    /^(?:\?\?|\|\||or)$/.test(operatorOf(node.parent ?? node)?.text ?? "");
  if (other) add(other, 1, { isIncidental: !isResult });
  return found;
}

/** In `if (n < 0) n = 0` and `a > b ? a : b`, both sides of the boundary give the same. */
function isClamp(comparison: Node, decided: Node | undefined): boolean {
  const [left, right] = partsOf(comparison).map(({ text }) => text);
  const results = partsOf(decided).filter(
    (part) => unwrapped(part) !== comparison && !(part.field === "alternative" && /^if_/.test(decided?.type ?? "")),
  );
  const gives = (text: string | undefined): boolean =>
    results.some(
      (part) =>
        findAll(
          part,
          (node) =>
            node.text === text &&
            RESULT_HOLDER.test(node.parent?.type ?? "") &&
            !/^(?:left|name)$/.test(node.field ?? ""),
        ).length > 0,
    );
  return gives(right) || (gives(left) && (!isLiteral(partsOf(comparison)[1] ?? comparison) || right === "0"));
}

function otherLiteral(node: Node, language: Language): string | undefined {
  const { text, type } = node;
  if (/^(?:true|false)$/i.test(text)) return { true: "false", false: "true", True: "False", False: "True" }[text];
  if (!isString(node))
    return /^\d+(?![\dxob_])/i.test(text) ? text.replace(/^\d+/, (digits) => String(BigInt(digits) + 1n)) : undefined;
  if (/regex|char|rune/.test(type) || /^utf-?8$/i.test(stringValue(node)) || node.field === "arguments")
    return undefined;
  if (stringValue(node) === "")
    return text.replace(
      /["'`]+/,
      (quotes) => `${quotes.slice(0, quotes.length / 2)}x${quotes.slice(quotes.length / 2)}`,
    );
  return language === "rust" && node.parent?.type === "token_tree"
    ? text.replace(/"/, '"x')
    : `${/^b/i.test(text) ? "b" : ""}""`;
}

const NOTHING: Record<Language, string> = {
  javascript: "undefined",
  python: "None",
  go: "",
  rust: "Default::default()",
  java: "null",
};
const EFFECT = /^(?:(?:expression|throw|raise|break|continue|delete|assignment|defer|send)_statement)$/;

/** For a line with no operator, condition or result to change: its value becomes nothing, or it does not run. */
export function lastResortFor(node: Node, language: Language): Mutation[] {
  const put = (text: string, shown?: string, target = node): Mutation[] => [
    { node: target, text, shown, line: target.line, subtlety: 0 },
  ];
  const { parent, field, type, text } = node;
  const isScript = language === "javascript" || language === "python";
  const owner = ancestorsOf(node).find(isFunction);
  const isWiring = (value: Node): boolean =>
    isFunction(value) ||
    /^(?:class|(?:await )?(?:require|import)\(|undefined$|None$)/.test(value.text) ||
    (!owner && /^[\w.]+$|^\{/.test(value.text));
  if (/^(?:catch|except)_clause$/.test(type) && /:\s*pass\s*$/.test(text))
    return put(text.replace(/pass(\s*)$/, "raise$1"));
  if (
    isScript &&
    isFunction(parent ?? node) &&
    field === "body" &&
    /^(?:\{\s*\}|pass)$/.test(text) &&
    !/^argument/.test(parent?.parent?.type ?? "")
  )
    return put(language === "python" ? "return 1" : "{ return 1; }");
  if (type === "return_statement" && language === "go" && partsOf(node)[0]) {
    const result = child(owner, "result");
    const types = result?.type === "parameter_list" ? partsOf(result).map((part) => child(part, "type")) : [result];
    const isZero = /^return(?: (?:nil|0|false|""),?)+$/.test(text);
    return isZero
      ? []
      : put(
          `if true { return ${types.map((each) => `*new(${each?.text})`).join(", ")} }; ${text}`,
          "return zero values",
        );
  }
  const isTail =
    language === "rust" &&
    parent?.type === "block" &&
    partsOf(parent).at(-1) === node &&
    !/_(?:statement|declaration|item)$/.test(type);
  const isReturned =
    /^return_/.test(parent?.type ?? "") ||
    (field === "body" && /arrow|lambda$/.test(parent?.type ?? "") && type !== "statement_block") ||
    isTail;
  const isKept =
    isScript &&
    /^(?:value|right)$/.test(field ?? "") &&
    /^(?:variable_declarator|assignment\w*|pair|keyword_argument)$/.test(parent?.type ?? "");
  if ((isReturned || isKept) && language !== "go" && !isWiring(node) && !/^(?:Ok\(\(\)\)|null)$/.test(text)) {
    const declared = language === "java" ? child(owner, "type")?.type : undefined;
    const isFailure = language === "rust" && /^(?:Ok|Err)\(/.test(text);
    // A test that only asks for something truthy notices the first, and not the second.
    if (isScript && isReturned) return [...put(NOTHING[language]), ...put('"x"')];
    return put(
      isFailure
        ? "unimplemented!()"
        : declared === "boolean_type"
          ? `!(${text})`
          : /^(?:integral|floating)/.test(declared ?? "")
            ? "0"
            : NOTHING[language],
    );
  }
  const [inner = node] = partsOf(node);
  const isDefinition = isScript && inner.type.startsWith("assignment");
  const isControl = /^(?:if|match|for|while|loop|unsafe)_|^block$/.test(inner.type);
  if (
    !(EFFECT.test(type) || /^return;?$/.test(text)) ||
    isDefinition ||
    isControl ||
    !/block$|_list$|^(?:program|module|if_statement|\w+_case)$/.test(parent?.type ?? "")
  )
    return [];
  return put(language === "python" ? "pass" : `if (false) { ${text} }`, "");
}
