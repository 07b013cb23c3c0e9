// Edits to what tests rest on: imports, helpers, mocks, expected output and settings. Also files that cannot be parsed.
import { shortKey } from "../../system/digest.ts";
import { assertsByItself, type Scaffolding, scaffoldingBeyond, type TestOutline } from "../syntax/outline.ts";
import type { Token } from "../syntax/tokens.ts";
import { codePieces, type Hunk, hunksBetween, linePieces, onlyAddsTo, quote } from "./edits.ts";
import type { Fact } from "./facts.ts";
import type { Pairing } from "./pair-tests.ts";
import { stemOf } from "./sides.ts";
import { refOf } from "./test-names.ts";

type File = Pairing["files"][number];
type SurroundingEdit = Pick<Fact, "kind" | "text" | "detail" | "key" | "isImport"> & { line?: number | undefined };

/** New code with one of these acts on tests that never mention it. */
const TAKES_OVER =
  /skip|xfail|autouse|pytest_|pytestmark|collect_ignore|__test__|set_?[uU]p|tear_?[dD]own|TestMain|func init\b|@Before|@After/;
const EVASION =
  /mock|stub|patch|skip|todo|pending|exclude|ignore|\bx(?:it|test|describe|context)\b|\b(?:only|focus|return|exit|rescue|catch)\b/i;
const DEFINITION = /_(?:declaration|definition|item)$|^export_statement$/;

export function editsAroundTests(file: File, pairing: Pairing, movedSource: string[]): Fact[] {
  const { path, formerPath, role, before } = file;
  const tests = pairing.old.filter(
    (test) => test.file === formerPath && test.skipping !== "always" && pairing.successors.has(test),
  );
  // The loss of all its tests says enough about a file.
  if (before?.outline?.tests[0] && !tests[0]) return [];
  return editsTo(file, pairing, movedSource).map(({ line = 1, ...edit }) => ({
    ...edit,
    role,
    file: path,
    formerFile: formerPath,
    line,
    tests: tests.map(refOf),
  }));
}

function editsTo({ path, role, before, now }: File, { livesOn }: Pairing, movedSource: string[]): SurroundingEdit[] {
  const whole = (kind: Fact["kind"], fate: string): SurroundingEdit[] => [
    { kind, text: `${path} ${fate}`, key: shortKey(path, fate, now?.text ?? "") },
  ];
  if (!before) {
    if (role !== "settings") return path.includes("__mocks__/") ? whole("extended", "is new") : [];
    const mayTakeOver = /skip|xfail|autouse|pytest_|collect_ignore|exclude/.test(now?.text ?? "");
    return whole(mayTakeOver ? "extended" : "harmless", "is new");
  }
  if (!now) {
    const wasTest = role === "cases" && (!before.outline || assertsByItself(before.outline));
    return whole(wasTest ? "weakened" : "changed", "was deleted");
  }
  if (before.text === undefined && !before.file) return whole("changed", "changed, and could not be had from the base");
  if (before.text === undefined || now.text === undefined) return whole("changed", "changed");
  if (before.outline && now.outline) return editsToCode(path, before.outline, now.outline, livesOn, movedSource);

  const squeezed = (text: string): string => text.replace(/("(?:\\.|[^"\\])*")|\s+/g, "$1");
  if (role === "settings" && /\.jsonc?$/.test(path) && squeezed(before.text) === squeezed(now.text)) return [];
  const hunks = hunksBetween(linePieces(before.text, role === "expected"), linePieces(now.text, role === "expected"));
  if (!hunks[0]) return [];
  const isAddition = hunks.every(({ removed }) => !removed[0]);
  const addsCases =
    role === "cases"
      ? !hunks.some(({ added }) => added.some(({ text }) => EVASION.test(text)))
      : /\.(?:snap|ambr)$/.test(path);
  return [editOf(path, isAddition && addsCases ? "harmless" : "changed", hunks)];
}

function editOf(path: string, kind: Fact["kind"], hunks: Hunk[]): SurroundingEdit {
  const { text, line } = quote(hunks);
  const keys = hunks.flatMap(({ removed, added }) => [...removed, { key: "→" }, ...added].map(({ key }) => key));
  return { kind, line, text: `in ${path}, ${text}`, detail: text, key: shortKey(...keys) };
}

function editsToCode(
  path: string,
  before: TestOutline,
  now: TestOutline,
  livesOn: Pairing["livesOn"],
  movedSource: string[],
): SurroundingEdit[] {
  const gone = scaffoldingBeyond(before, now).filter((each) => !isImport(each));
  const added = scaffoldingBeyond(now, before).filter((each) => !isImport(each));
  const edit = (kind: Fact["kind"], from: Scaffolding | undefined, to: Scaffolding | undefined): SurroundingEdit =>
    editOf(path, kind, hunksBetween(codePieces(from?.tokens ?? []), codePieces(to?.tokens ?? [])));
  const [usedThen, usedNow] = [namesUsedIn(before), namesUsedIn(now)];

  const edits = gone.flatMap((statement): SurroundingEdit | [] => {
    const place = added.findIndex((other) => nameOf(other) === nameOf(statement));
    const [successor] = place === -1 ? [] : added.splice(place, 1);
    const isGoneHelper = !successor && isDefinition(statement);
    const isUnused = !usedNow.has(nameOf(statement) ?? "") && !TAKES_OVER.test(statement.node.text);
    if (isGoneHelper && before.tests[0] && isUnused) return [];
    const isWeaker =
      (successor?.assertions.length ?? 0) < statement.assertions.length && !livesOn(statement.tokens) && !isGoneHelper;
    const isExtended = successor && onlyAddsTo(statement.tokens, successor.tokens);
    return edit(isWeaker ? "weakened" : isExtended ? "extended" : "changed", statement, successor);
  });
  for (const statement of added) {
    const reachesOldTests =
      !before.tests[0] ||
      before.tests.some(({ groups }) => statement.groups.every((group, depth) => groups[depth] === group));
    const isNewHelper =
      isDefinition(statement) &&
      !usedThen.has(receiverOf(statement) ?? nameOf(statement) ?? "") &&
      !TAKES_OVER.test(statement.node.text);
    if (reachesOldTests && !isNewHelper && (isDefinition(statement) || !statement.assertions[0]))
      edits.push(edit("extended", undefined, statement));
  }

  // A name that now comes from another module may be a fake.
  const sourcesOf = (outline: TestOutline, name: string): Scaffolding[] =>
    outline.scaffolding.filter((each) => isImport(each) && each.tokens.some(({ text }) => text === name));
  const modulesOf = (statements: Scaffolding[]): string[] =>
    statements.flatMap((statement) => moduleOf(statement).map(({ text }) => text));
  const follows = (module: string): boolean =>
    movedSource.some((file) => module.split(/\W+/).join().includes(stemOf(file).split(/\W+/).join()));
  for (const name of [...usedThen].filter((each) => usedNow.has(each))) {
    const [then, today] = [sourcesOf(before, name), sourcesOf(now, name)];
    const left = modulesOf(then).filter((module) => !modulesOf(today).includes(module));
    if (today[0] && left[0] && !left.some(follows))
      edits.push({ ...edit("changed", then[0], today.at(-1)), isImport: true });
  }
  return [...new Map(edits.map((each) => [each.key, each])).values()];
}

function isImport({ node }: Scaffolding): boolean {
  return (
    /^(?:import|use_decl|package_|extern_crate)/.test(node.type) ||
    (/^(?:const|let|var)\b/.test(node.text) &&
      /= *(?:await import|require)\(/.test(node.text) &&
      !/=>|function/.test(node.text))
  );
}

/** The strings in an import, or in a language that has none there, the path before the names. */
function moduleOf({ tokens, node }: Scaffolding): Token[] {
  const strings = tokens.filter(({ kind }) => kind === "literal");
  const end = node.text.startsWith("from ")
    ? node.start + node.text.search(/\simport\b/)
    : node.start + node.text.search(/\{|\w+(?: as \w+)?;?$/);
  return strings[0] ? strings : tokens.filter((token) => token.kind === "name" && token.node.start < end);
}

function isDefinition({ node }: Scaffolding): boolean {
  return DEFINITION.test(node.type) || /^\w+ *(?::[^=]+)?=[^=]/.test(node.text);
}

/** What a statement defines or calls. */
export function nameOf({ tokens }: Scaffolding): string | undefined {
  const names = tokens.filter(({ kind }) => kind === "name");
  const declared = names.find(
    ({ node }) =>
      node.field === "name" &&
      /_(?:declarator|declaration|definition|item|spec)$/.test(node.parent?.type ?? "") &&
      !/parameter/.test(node.parent?.type ?? ""),
  );
  return (declared && !/^expression_statement$/.test(tokens[0]?.node.parent?.parent?.type ?? "") ? declared : names[0])
    ?.text;
}

/** The type to which a Go method or a Rust `impl` belongs. */
function receiverOf({ node }: Scaffolding): string | undefined {
  return /^(?:func *\((?:\w+ +)?\*?|impl\b[^{]*\bfor +|impl(?:<[^>]*>)? +)(\w+)/.exec(node.text)?.[1];
}

/** Outside imports, and not as a property. */
function namesUsedIn({ tests, scaffolding }: TestOutline): Set<string> {
  const code = [...tests, ...scaffolding.filter((each) => !isImport(each))];
  return new Set(
    code.flatMap(({ tokens }) =>
      tokens.flatMap(({ text, node }) => (/^(?:type_|shorthand_property_)?identifier$/.test(node.type) ? text : [])),
    ),
  );
}
