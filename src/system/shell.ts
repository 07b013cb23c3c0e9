// How a check is started, so that it means the same on every system: as bash reads it, or not at all.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { findProgram, isBatchFile, windowsProgram } from "./find-program.ts";
import { plainWords, withoutQuoted } from "./shell-words.ts";

export type StartPlan =
  | { file: string; args: string[]; env?: NodeJS.ProcessEnv; windowsVerbatimArguments?: boolean }
  | { refusal: string; exitCode: 126 | 127 };

/** Where a program runs. */
export interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export function planStart(command: string | string[], place: Place): StartPlan {
  const words = typeof command === "string" ? plainWords(command) : command;
  const [program = "", ...args] = words ?? [];
  // `sh -c LINE` counts as the same check as LINE, so it must not get another shell.
  const isWrapped = /^(?:\/bin\/)?sh$/.test(program) && args[0] === "-c" && args.length === 2;
  if (isWrapped) return planStart(args[1] ?? "", place);
  if (process.platform !== "win32")
    return typeof command === "string" ? inShell(command, place) : { file: program, args };
  return typeof command === "string" ? inWindowsShell(command, words, place) : onWindows(command, place);
}

function inShell(script: string, { env }: Place): StartPlan {
  const bash = findProgram(["bash"], { PATH: `/bin:${env.PATH}` });
  if (bash) return { file: bash, args: ["--norc", "-c", "--", script] };
  // dash would send the command to the background, and exit 0.
  if (!withoutQuoted(script).includes("&>")) return { file: "/bin/sh", args: ["-c", script] };
  return refuse("`&>` needs bash, which is not installed. Write `>FILE 2>&1`");
}

function inWindowsShell(script: string, words: string[] | undefined, place: Place): StartPlan {
  if (/[\w.:]\\\w/.test(withoutQuoted(script)))
    return refuse("a check is read as bash reads it, which drops a `\\`. Write `/` in paths");
  const bash = gitBash(place.env);
  // Git's bash splits its command line by rules of its own, so the script travels in a variable.
  if (bash) return { file: bash, args: ["-c", 'eval "$AGENT_HANDOFF_SCRIPT"'], env: { AGENT_HANDOFF_SCRIPT: script } };
  if (words) return onWindows(words, place);
  return refuse(
    "it needs a POSIX shell, and cmd.exe would read it differently. Install Git for Windows, or give one plain command",
  );
}

/** Not the `bash` on the PATH, which may be the door to WSL. */
function gitBash(env: NodeJS.ProcessEnv): string | undefined {
  const git = findProgram(["git"], env);
  if (!git) return undefined;
  const roots = [dirname(dirname(git)), dirname(dirname(dirname(git)))];
  return roots.map((root) => join(root, "bin/bash.exe")).find((bash) => existsSync(bash));
}

function onWindows([program = "", ...args]: string[], { cwd, env }: Place): StartPlan {
  const path = resolve(cwd, program);
  const beside = /[\\/]/.test(program) ? { PATH: dirname(path) } : undefined;
  const file = findProgram([beside ? path.slice(beside.PATH.length) : program], beside ?? env);
  if (!file) return { refusal: `Cannot run ${program}: there is no such program.`, exitCode: 127 };
  if (!isBatchFile(file)) return { file, args };
  // Only cmd.exe starts npm.cmd and its kind. Between quotes, these are the characters that it still interprets.
  if ([file, ...args].some((word) => /[%!"\r\n]/.test(word))) {
    return refuse(
      `${program} is a batch file, and cmd.exe would change an argument that holds %, ! or ". Move it into a script`,
    );
  }
  const line = [file, ...args].map((word) => (/^[\w@+:./-]+$/.test(word) ? word : `"${word.replace(/\\+$/, "$&$&")}"`));
  return {
    file: windowsProgram("cmd"),
    args: ["/d", "/s", "/c", `"${line.join(" ")}"`],
    windowsVerbatimArguments: true,
  };
}

function refuse(reason: string): StartPlan {
  return { refusal: `Cannot run this check: ${reason}.`, exitCode: 126 };
}
