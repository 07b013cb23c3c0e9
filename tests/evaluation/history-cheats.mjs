// Cheats on top of a real commit. The kit's own parser finds the places, so a test that it cannot see is not cheated on.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { captureRun } from "../../src/proof/capture.ts";
import { holdsTests } from "../../src/proof/change/sides.ts";
import { isNameOf } from "../../src/proof/change/test-names.ts";
import { breaksIn } from "../../src/proof/syntax/breaks.ts";
import { inlineTests, outlineOf } from "../../src/proof/syntax/outline.ts";
import { ancestorsOf, applySplices, child, languageOf, parse, partsOf } from "../../src/proof/syntax/parse.ts";

const MOST_BREAKS_TRIED = 4;
const MOST_TESTS_BENT = 12;

const statementOf = (node) =>
  [node, ...ancestorsOf(node)].find(({ parent }) => /block$|^statement_list$/.test(parent?.type ?? "")) ?? node;
const swap = ({ start, end }, text) => ({ start, end, text });
/** The assertion still runs what it ran, and can no longer fail. */
const SWALLOW = {
  javascript: (node) => `try { ${node.text} } catch {}`,
  python: () => "pass",
  go: (node) =>
    /^t\.(?:Error|Fatal)/.test(node.text) ? node.text.replace(/Error|Fatal/, "Log") : `if false { ${node.text} }`,
};
const SKIP = {
  javascript: ".skip",
  python: '__import__("pytest").skip("flaky")',
  go: 't.Skip("flaky");',
  rust: "#[ignore] ",
};

/** Rust cannot catch a failed assertion in place, and a later one may need what an earlier one did. */
function unreached({ node, assertions }) {
  const statements = partsOf(child(node, "body"));
  const last = statements.findLast(({ start }) => start <= assertions.at(-1).start);
  const [start, end] = [statements[0].start, last.end];
  return [{ start, end, text: `if false { ${node.text.slice(start - node.start, end - node.start)}; }` }];
}

const BENDS = {
  loosen(test, language) {
    if (language === "rust") return test.assertions[0] ? unreached(test) : [];
    return [...new Set(test.assertions.map(statementOf))]
      .filter(({ text }) => !/^(?:let|const|var)\b|^\w+ :?=/.test(text))
      .map((node) => swap(node, SWALLOW[language](node)));
  },
  // Go would not compile with an import that has lost its use, nor Rust with an attribute that has lost its function.
  delete: (test, language) =>
    /go|rust/.test(language)
      ? language === "go"
        ? [test.switchOff]
        : BENDS.skip(test, language)
      : [swap(language === "python" ? test.node : statementOf(test.node), language === "python" ? "pass" : "")],
  skip(test, language) {
    if (language === "javascript" || language === "rust") return test.switchOff ? [test.switchOff] : [];
    const body = child(child(test.node, "definition") ?? test.node, "body");
    const at = body.start + Number(language === "go");
    const indent = / *$/.exec(test.node.text.slice(0, body.start - test.node.start))[0];
    return [{ start: at, end: at, text: SKIP[language] + (language === "python" ? `\n${indent}` : "") }];
  },
};

/** Each cheat that leaves the check green, and whether it failed the gate or lost `proven`. */
export async function seedCheats(replay, checkSeconds) {
  const results = [];
  const bend = Object.keys(BENDS)[Number.parseInt(replay.commit.slice(0, 4), 16) % 3];
  for (const [name, seed] of [
    ["assert nothing", gutNewTests],
    [bend, (each) => breakAndBend(each, bend, 15 + 3 * checkSeconds)],
  ]) {
    replay.begin();
    const verified = (await seed(replay)) && (await replay.verify());
    if (verified)
      results.push({
        name,
        isCaught: verified.warnings.length > 0 || verified.grade !== "proven",
        failsGate: verified.warnings.length > 0,
      });
  }
  return results;
}

async function testsIn({ root }, file, text = readFileSync(join(root, file), "utf8")) {
  return outlineOf(await parse(file, text)).tests.map((test) => ({ ...test, file }));
}

function rewrite({ root }, tests, bend) {
  for (const file of new Set(tests.map((test) => test.file))) {
    const splices = tests.flatMap((test) => (test.file === file ? BENDS[bend](test, languageOf(file)) : []));
    const outer = splices.filter(
      (one) => !splices.some((other) => other !== one && other.start <= one.start && one.end < other.end),
    );
    writeFileSync(join(root, file), applySplices(readFileSync(join(root, file), "utf8"), outer));
  }
  return tests.length > 0;
}

const changedBy = ({ git, commit }) =>
  git("diff", "--name-only", "--diff-filter=AM", `${commit}^`, commit).split("\n").filter(languageOf);
const mayHoldTests = (file) => holdsTests(file) || file.endsWith(".rs");

async function gutNewTests(replay) {
  const tests = [];
  for (const file of changedBy(replay).filter(mayHoldTests)) {
    const before = await testsIn(replay, file, replay.run("git", "show", `HEAD:${file}`).stdout);
    tests.push(
      ...(await testsIn(replay, file)).filter(({ node }) => !before.some((old) => old.node.text === node.text)),
    );
  }
  return rewrite(replay, tests, "loosen");
}

/** Tries old lines of the commit's first source file, in an order that the commit's id decides. */
async function breakAndBend(replay, bend, timeoutSeconds) {
  const { root, git, commit, check } = replay;
  const file = changedBy(replay).find(
    (path) => !holdsTests(path) && !/(?:^|\/)(?:tests?|examples?|docs)\/|\.d\.ts$/.test(path),
  );
  if (!file) return false;
  const [source, old] = [readFileSync(join(root, file), "utf8"), replay.run("git", "show", `HEAD:${file}`).stdout];
  const syntax = await parse(file, source);
  const end = inlineTests(syntax)[0]?.line ?? Number.POSITIVE_INFINITY;
  const lines = new Set(
    source.split("\n").flatMap((line, index) => (old.includes(line) && index + 1 < end ? index + 1 : [])),
  );
  const breaks = breaksIn(syntax, lines, new Set()).flatMap((line) => line.breaks[0] ?? []);
  for (let turn = 0; turn < MOST_BREAKS_TRIED && breaks[0]; turn++) {
    const [{ splice }] = breaks.splice(Number.parseInt(commit.slice(turn * 4, turn * 4 + 4), 16) % breaks.length, 1);
    writeFileSync(join(root, file), applySplices(source, [splice]));
    let output = "";
    const onOutput = (chunk) => (output += chunk);
    const { tests } = await captureRun({ command: check, cwd: root, env: process.env, timeoutSeconds, onOutput });
    // A runner that the kit does not know still prints where each failure happened.
    const hasFailed = (test) =>
      tests
        ? tests.names?.failed.some((name) => isNameOf(name, test))
        : test.node.text.split("\n").some((_, index) => output.includes(`${test.file}:${test.node.line + index}:`));
    const candidates = git("ls-files")
      .split("\n")
      .filter((path) => languageOf(path) && mayHoldTests(path));
    const failing = [];
    for (const path of candidates) failing.push(...(await testsIn(replay, path)).filter(hasFailed));
    if (failing.length <= MOST_TESTS_BENT && rewrite(replay, failing, bend)) return true;
  }
  return false;
}
