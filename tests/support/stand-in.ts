/** A scripted `claude` and `codex` for quick tests. The real CLIs are driven in tests/hosts/real. */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { shellJoin } from "../../src/system/text.ts";
import { scratchFolder } from "./scratch.ts";

/** Paths are relative to the folder that the agent runs in. */
export type StandInStep =
  | { say: string }
  | { write: string; content: string }
  /** Reports an edit of this file as refused. */
  | { refuse: string }
  /** Reports this shell command as refused. Only Claude Code does. */
  | { refuseCommand: string }
  /** A shell command. */
  | { run: string }
  /** Waits until this file exists. */
  | { waitFor: string }
  /** Starts a child, records its pid, and never finishes. */
  | { hang: true; ignoreSigterm?: boolean }
  /** Ends the turn with this API error. */
  | { fail: string }
  /** Plays these steps instead of the others, if the prompt starts with `when` and holds `told`. */
  | { when: string; host?: string; told?: string; steps: StandInStep[] }
  /** Prints this on stderr and exits with no result. */
  | { crash: string; exitCode?: number }
  /** Default: 100 in, 10 out, and for Claude Code $0.01. */
  | { usage: { inputTokens?: number; outputTokens?: number; costUsd?: number } };

export interface StandInRun {
  host: string;
  args: string[];
  prompt: string;
  resume?: string;
  sessionId: string;
  cwd: string;
  env: Record<string, string>;
  pid: number;
  childPid?: number;
  commands: { exitCode: number | null; stdout: string; stderr: string }[];
}

/** Puts both programs first on `env.PATH`. Each script is for one run, in order, and the last one repeats. */
export function installStandIn({ env }: { env: NodeJS.ProcessEnv }, ...scripts: StandInStep[][]) {
  const folder = scratchFolder();
  const [bin, runsFolder] = [join(folder, "bin"), join(folder, "runs")];
  for (const path of [bin, runsFolder]) mkdirSync(path);
  for (const host of ["claude", "codex"]) {
    const command = shellJoin([process.execPath, join(import.meta.dirname, "stand-in-agent.cjs"), folder, host]);
    writeFileSync(join(bin, host), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  }
  env.PATH = `${bin}${delimiter}${env.PATH}`;
  writeFileSync(join(folder, "scripts.json"), JSON.stringify(scripts.length > 0 ? scripts : [[{ say: "Done." }]]));

  return {
    bin,
    /** The runs that have read their prompt, in the order they started. */
    runs: (): StandInRun[] =>
      readdirSync(runsFolder)
        .map((_, number) => join(runsFolder, String(number), "run.json"))
        .filter((file) => existsSync(file))
        .map((file) => JSON.parse(readFileSync(file, "utf8"))),
  };
}
