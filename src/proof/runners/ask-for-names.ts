// Most runners print only their failures. They are asked for every name, in ways that leave the output as it was.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { withNodeHook } from "../../../bin/trace/inject.cjs";
import { listFolder } from "../../system/files.ts";
import { programToStart } from "../../system/find-program.ts";
import { packageRoot } from "../../system/package.ts";
import type { Place } from "../../system/shell.ts";
import { shellQuote } from "../../system/text.ts";
import { type JunitReport, readJunitFile } from "./junit.ts";
import { joinName, noNames, outcomeCalled } from "./runner.ts";

export interface Asking {
  env: NodeJS.ProcessEnv;
  /** The next piece of output, without what the runners printed only because they were asked. No chunk is the end. */
  sift(chunk: Buffer | undefined): Buffer;
  /** Whether a failed run's output blames the asking. */
  isBlamedIn(output: string): boolean;
  reports(): JunitReport[];
}

export const REPORTS_PREFIX = "agent-handoff-reports-";
const REPORTERS_HOOK = join(packageRoot, "bin/trace/reporters.cjs");
const PYTEST_SETTINGS = /^(?:\.?pytest\.(?:ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg)$/;
export const ANNOUNCEMENT =
  /^.*(?:generated xml file:|report written to|results written to:) .*agent-handoff-reports-.*\r?\n/gm;
const GO_PACKAGE = /^=== RUN [\s\S]*?^(?=(ok {2}|FAIL)\t)/gm;
const GO_FRAME = /^(?:=== [A-Z]+ | *--- (?:PASS|SKIP): ).*\n/gm;
const MOST_HELD_BACK = 4_000_000;

/** `isUnseen` is for a run whose output nobody reads, and which may therefore print anything. */
export function askForNames(command: string, { cwd, env }: Place, folder: string, isUnseen: boolean): Asking {
  const folders = foldersAbove(cwd);
  const has = (...names: string[]): boolean =>
    folders.some((each) => names.some((name) => existsSync(join(each, name))));
  const isGo = has("go.mod", "go.work") || /\bgo test\b/.test(command);
  const isQuietGo = /\bgo test\b/.test(command) && !/[|>]|\s-(?:v|json|bench)\b/.test(`${command} ${env.GOFLAGS}`);
  const needsHook =
    env.CODEX_SANDBOX_NETWORK_DISABLED || has(...["vitest", "jest", ".pnpm"].map((name) => `node_modules/${name}`));
  // Go's own linter takes as long as its compiler, and refuses some breaks.
  const moreGoFlags = isUnseen ? "-test.v -vet=off" : isQuietGo ? "-test.v" : "";
  const junit = shellQuote(`--junitxml=${join(folder, "pytest.xml")}`);
  return {
    env: {
      ...(needsHook ? withNodeHook(env, [command], REPORTERS_HOOK) : env),
      ...(needsHook && { AGENT_HANDOFF_REPORTS: folder, AGENT_HANDOFF_UNSEEN: isUnseen ? "1" : undefined }),
      ...(!setsJunit(`${command} ${env.PYTEST_ADDOPTS}`, folders) && {
        PYTEST_ADDOPTS: `${env.PYTEST_ADDOPTS ?? ""} ${junit}`.trim(),
      }),
      // A result that Go has cached is no run.
      ...(isGo && { GOFLAGS: `${goFlags(cwd, env)} -count=1 ${moreGoFlags}`.trim() }),
    },
    sift: sieve(isQuietGo),
    isBlamedIn: (output) =>
      /unrecognized arguments:.*--junitxml|junit_family|generated xml file|Cannot find module .*reporters\.cjs/.test(
        output,
      ),
    reports: () =>
      listFolder(folder).flatMap(
        (name) => (name.endsWith(".xml") ? readJunitFile(join(folder, name)) : readJestJson(folder, name)) ?? [],
      ),
  };
}

/** Asked for names, Go prints every test. It would have printed a package's only if that failed, so they are held back. */
function sieve(isQuietGo: boolean): Asking["sift"] {
  let held = "";
  return (chunk) => {
    if (chunk && !isQuietGo && !chunk.includes(REPORTS_PREFIX)) return chunk;
    let text = (held + (chunk?.toString("latin1") ?? "")).replace(ANNOUNCEMENT, "");
    if (isQuietGo) text = text.replace(GO_PACKAGE, (block, end) => (end === "FAIL" ? block.replace(GO_FRAME, "") : ""));
    const open =
      chunk && isQuietGo && text.length < MOST_HELD_BACK ? text.search(/^=== RUN |(?<=\n)[^\n]*$(?!\n)/m) : -1;
    held = open === -1 ? "" : text.slice(open);
    return Buffer.from(text.slice(0, text.length - held.length), "latin1");
  };
}

function foldersAbove(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersAbove(dirname(folder))];
}

/** Where the user has a say about pytest's JUnit file, the variable would overrule it. */
function setsJunit(options: string, folders: string[]): boolean {
  try {
    const files = folders.flatMap((each) =>
      listFolder(each).flatMap((name) => (PYTEST_SETTINGS.test(name) ? join(each, name) : [])),
    );
    return /junit/.test([options, ...files.map((file) => readFileSync(file, "utf8"))].join());
  } catch {
    // With unreadable settings, the check still runs, without names.
    return true;
  }
}

const savedGoFlags = new Map<string | undefined, string>();

/** The variable replaces what `go env -w` has saved. */
function goFlags(cwd: string, env: NodeJS.ProcessEnv): string {
  if (env.GOFLAGS) return env.GOFLAGS;
  const ask = (): string =>
    spawnSync(programToStart("go", env), ["env", "GOFLAGS"], {
      cwd,
      env,
      stdio: ["ignore", "pipe", "ignore"],
    }).stdout?.toString() ?? "";
  const flags = savedGoFlags.get(env.HOME) ?? ask().trim();
  savedGoFlags.set(env.HOME, flags);
  return flags;
}

interface JestFile {
  name: string;
  status: string;
  assertionResults: { ancestorTitles: string[]; title: string; status: string }[];
}

/** vitest writes jest's format. */
function readJestJson(folder: string, name: string): JunitReport | undefined {
  try {
    const files: JestFile[] = JSON.parse(readFileSync(join(folder, name), "utf8")).testResults;
    const names = noNames();
    for (const { name: file, status, assertionResults: tests } of files) {
      for (const test of tests)
        names[outcomeCalled(test.status)].push(joinName(file, ...test.ancestorTitles, test.title));
      if (status === "failed" && !tests.some((test) => test.status === "failed")) names.failed.push(file);
    }
    return { runner: name.replace(/-.*/, ""), names };
  } catch {
    // A report that is cut short says nothing.
    return undefined;
  }
}
