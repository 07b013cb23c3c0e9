// pytest prints dots, but writes every name to a JUnit file if a variable asks for one.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFolder } from "../../system/files.ts";
import { shellQuote } from "../../system/text.ts";
import type { Surroundings } from "./runner.ts";

export interface PytestReport {
  path: string;
  env: NodeJS.ProcessEnv;
  /** Takes out the line in which pytest announces the file. */
  hide(output: string): string;
  /** Whether a failed run's output blames the request: JUnit is switched off, or a test noticed it. */
  isBlamedIn(output: string): boolean;
}

const SETTINGS = /^(?:\.?pytest\.(?:ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg)$/;
const ANNOUNCEMENT = /^.*generated xml file: \S*agent-handoff-pytest-.*\r?\n/gm;

/** Undefined where the user has a say about JUnit files, since the variable would overrule it. */
export function askPytestForReport(
  command: string,
  { cwd, env }: Surroundings,
  folder: string,
): PytestReport | undefined {
  try {
    if (/junit/.test(`${command} ${env.PYTEST_ADDOPTS} ${settingsAbove(cwd)}`)) return undefined;
    const path = join(folder, "report.xml");
    const hide = (output: string) =>
      output.includes("generated xml file") ? output.replace(ANNOUNCEMENT, "") : output;
    return {
      path,
      env: { ...env, PYTEST_ADDOPTS: `${env.PYTEST_ADDOPTS ?? ""} ${shellQuote(`--junitxml=${path}`)}`.trim() },
      hide,
      isBlamedIn: (output) => /unrecognized arguments:.*--junitxml|junit_family|generated xml file/.test(hide(output)),
    };
  } catch {
    // With unreadable settings, the check still runs, without names.
    return undefined;
  }
}

function settingsAbove(folder: string): string {
  const own = listFolder(folder).flatMap((name) =>
    SETTINGS.test(name) ? readFileSync(join(folder, name), "utf8") : [],
  );
  return own.join("\n") + (dirname(folder) === folder ? "" : settingsAbove(dirname(folder)));
}
