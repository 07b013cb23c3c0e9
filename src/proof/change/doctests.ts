// Doctests lie in the source's own comments, so an edit to one is no edit to a file of tests.
import { shortKey } from "../../system/digest.ts";
import { oneLine } from "../../system/text.ts";
import type { FileChange } from "./change.ts";
import type { Fact } from "./facts.ts";

interface DoctestSyntax {
  /** What a runner takes for one test. */
  doctest: RegExp;
  /** Its parts that each claim something. */
  example: RegExp;
  /** Code to go at the end of the file, so that a doctest runs again beside the one that replaced it. */
  carrier(doctest: string, name: string): string;
}

const LANGUAGES: Record<string, DoctestSyntax> = {
  py: {
    doctest: /[ru]?("""|''')[\s\S]*?\1/gi,
    example: /^[ \t]*>>> .*(?:\n(?![ \t]*(?:>>>|"""|'''|$)).*)*/gm,
    carrier: (doctest, name) => `def ${name}():\n    ${doctest}`,
  },
  rs: {
    doctest: /^[ \t]*\/\/[/!] *```.*\n(?:[ \t]*\/\/[/!].*\n)*?[ \t]*\/\/[/!] *```/gm,
    example: /.+/gs,
    carrier: (doctest, name) => `${doctest.replace(/^[ \t]*\/\/!/gm, "///")}\n#[cfg(doctest)]\nfn ${name}() {}`,
  },
};

const CARRIER = "earlier_doctest";

/** Whether a name in a runner's report is that of the old form in `carrier`. */
export function isCarriedBy(name: string, carrier = ""): boolean {
  const own = name.match(`${CARRIER}\\w+`)?.[0];
  return own !== undefined && carrier.includes(own);
}

/**
 * The base's doctests with an example that no changed file has now. Many checks run no doctest, so only a run can tell
 * whether that matters.
 */
export function editedDoctests(source: FileChange[]): Fact[] {
  const kept = new Set(
    source.flatMap(({ path, now }) => doctestsIn(path, now?.text).flatMap(({ examples }) => examples)),
  );
  return source.flatMap(({ path, before, now }) =>
    (now?.text === undefined ? [] : doctestsIn(path, before?.text)).flatMap(
      ({ examples, line, carrier }): Fact | [] => {
        const lost = examples.find((example) => !kept.has(example));
        if (lost === undefined) return [];
        const shown = oneLine(lost.replace(/`+\w*/g, ""), 120);
        const detail = `the doctest with \`${shown}\` was edited or removed`;
        const about = { file: path, formerFile: path, line, tests: [], key: shortKey(...examples) };
        return { ...about, kind: "harmless", role: "cases", text: `in ${path}, ${detail}`, detail, carrier };
      },
    ),
  );
}

function doctestsIn(path: string, saved = ""): { examples: string[]; line: number; carrier: string }[] {
  const language = LANGUAGES[/\.(py|rs)$/.exec(path)?.[1] ?? ""];
  if (!language) return [];
  const text = saved.replaceAll("\r\n", "\n");
  return [...text.matchAll(language.doctest)].flatMap(({ 0: doctest, index }) => {
    const examples = doctest.match(language.example)?.map((each) => oneLine(each.replace(/\/\/[/!]/g, "")));
    if (!examples) return [];
    return {
      examples,
      line: text.slice(0, index).split("\n").length,
      carrier: language.carrier(doctest, `${CARRIER}_${shortKey(path, doctest).replace(/\W/g, "")}`),
    };
  });
}
