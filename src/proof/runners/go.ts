import { capturesOf, joinName, noNames, outcomeCalled, type Runner, tallyOf } from "./runner.ts";

const PACKAGE = /^(?:ok {2}|FAIL|\? {3})\t\S+(?:\t| \[).*/gm;
const VERBOSE = /^(?:=== RUN | *--- PASS: )/m;

function listed(verdict: string, summary: string, output: string): string[] {
  const owner = summary.split(/\s+/)[1];
  const tests = capturesOf(output, new RegExp(String.raw`^ *--- ${verdict}: (\S+)`, "gm"));
  return tests.map((test) => joinName(owner, test));
}

/** A package that failed with no failed test did not build, or crashed. A `TestMain` can turn a FAIL into "ok". */
function failuresOf(summary: string, output: string): string[] {
  if (!summary.startsWith("FAIL") && !/\nFAIL\s*$/.test(output)) return [];
  const tests = listed("FAIL", summary, output);
  return tests.length > 0 ? tests : summary.split(/\s+/).slice(1, 2);
}

export const goVerbose: Runner = {
  name: "go test",
  naming: "all, with `-v`, which `verify` asks for and hides",
  summary: PACKAGE,
  read(summary, { before, output }) {
    if (!VERBOSE.test(output)) return undefined;
    const [passed, skipped] = [listed("PASS", summary, before), listed("SKIP", summary, before)];
    return tallyOf({ passed, failed: failuresOf(summary, before), skipped });
  },
};

export const goJson: Runner = {
  name: "go test",
  naming: "all, with `-json`",
  summary: /^\{(?:"Time":"[^"]*",)?"Action":"(?:pass|fail|skip)","Package":".*\}$/gm,
  read(event, { output }) {
    const [, action, owner = "", test] =
      /"Action":"(\w+)","Package":"([^"]*)"(?:,"Test":"((?:[^"\\]|\\.)*)")?/.exec(event) ?? [];
    const names = noNames();
    const isBroken = !test && action === "fail" && !output.includes(`"Action":"fail","Package":"${owner}","Test"`);
    if (test || isBroken) names[outcomeCalled(action)].push(joinName(owner, test));
    return tallyOf(names);
  },
};

export const goPackages: Runner = {
  name: "go test, packages",
  naming: "failures. Behind a script or a pipe and without `-v`, what passes is packages, and skips are unseen",
  summary: PACKAGE,
  read(summary, { before, output }) {
    if (VERBOSE.test(output)) return undefined;
    const passed = summary.startsWith("ok") && !summary.includes("[no test") ? 1 : 0;
    return { ...tallyOf({ ...noNames(), failed: failuresOf(summary, before) }), passed };
  },
};
