import { isAbsolute, resolve } from "node:path";
import { FILE_NAMES } from "../../kit/state/find.ts";
import { followLinks, isInside, relativePath } from "../../system/files.ts";
import { oneLine, shellQuote } from "../../system/text.ts";
import { type CommandEvent, describeResult, isOwnCommand, Progress } from "../transcripts/progress.ts";
import type { TranscriptEvent } from "../transcripts/types.ts";
import { testCommandIn } from "./test-command.ts";

const MOST_COMMANDS = 20;
const MOST_TURNS = 20;
const STATE_FILES: string[] = Object.values(FILE_NAMES);
/** The kit's own commands are already in the state files. */
const KIT_COMMAND = /^\s*(node \S*)?(agent-handoff|check-state)\b/;

export interface Turn {
  request: string;
  /** Relative to the project's root. */
  files: Set<string>;
  /** The last test command of this turn. */
  test?: string;
}

export interface TestRun {
  command: string;
  result: string;
  hasFailed: boolean;
}

/** What a session did after `since`, in bounded memory. */
export class Activity {
  readonly progress = new Progress();
  /** The latest turns that edited files. Earlier ones are folded into the first. */
  readonly turns: Turn[] = [];
  readonly requests: string[] = [];
  readonly commands: { command: string; result: string }[] = [];
  commandCount = 0;
  /** From the whole session, since it is also the check for later edits. */
  lastTest: TestRun | undefined;
  hasNews = false;
  #turn: Turn = { request: "", files: new Set() };
  #isNew: boolean;
  readonly #root: string;
  readonly #cwd: string;
  readonly #since: number;

  constructor(root: string, cwd: string, since: number) {
    this.#root = followLinks(root);
    this.#cwd = cwd;
    this.#since = since;
    this.#isNew = since === 0;
  }

  add(event: TranscriptEvent): void {
    this.progress.add(event);
    // An event without a time goes with the one before it.
    if (event.at !== undefined) this.#isNew = event.at > this.#since;
    if (event.kind === "user" && !event.subAgent) {
      this.#turn = { request: oneLine(this.progress.lastRequest, 300), files: new Set() };
      if (this.#isNew) keepLast(this.requests, this.#turn.request, MOST_TURNS);
      this.hasNews ||= this.#isNew;
    } else if (event.kind === "command" && !isOwnCommand(event) && !KIT_COMMAND.test(event.command)) {
      this.#addCommand(event);
    } else if (event.kind === "edit" && event.outcome !== "failed" && this.#isNew) {
      for (const path of event.paths) this.#addEdit(path);
    }
  }

  #addCommand(event: CommandEvent): void {
    const test = testCommandIn(event.command);
    if (test) {
      const folder = this.#inProject(this.#cwd);
      // `verify` runs in the project's root.
      const command = folder ? `cd ${shellQuote(folder)} && ${test.command}` : test.command;
      const result = describeResult(test.ownsExitCode || event.outcome === "running" ? event : { outcome: "unknown" });
      this.lastTest = { command, result, hasFailed: test.ownsExitCode && event.outcome === "failed" };
      this.#turn.test = command;
    }
    if (!this.#isNew) return;
    this.hasNews = true;
    this.commandCount++;
    keepLast(this.commands, { command: oneLine(event.command, 200), result: describeResult(event) }, MOST_COMMANDS);
  }

  #addEdit(path: string): void {
    const file = this.#inProject(isAbsolute(path) ? path : resolve(this.#cwd, path));
    if (!file || isStateFile(file)) return;
    this.hasNews = true;
    this.#turn.files.add(file);
    if (this.turns.at(-1) !== this.#turn) this.turns.push(this.#turn);
    if (this.turns.length <= MOST_TURNS) return;
    const [first] = this.turns;
    for (const folded of this.turns.splice(1, 1)[0]?.files ?? []) first?.files.add(folded);
  }

  #inProject(path: string): string | undefined {
    const real = isInside(this.#root, path) ? path : followLinks(path);
    return isInside(this.#root, real) ? relativePath(this.#root, real) : undefined;
  }
}

function isStateFile(file: string): boolean {
  return file.startsWith(".handoff/") || STATE_FILES.includes(file.split("/").at(-1) ?? "");
}

function keepLast<Entry>(list: Entry[], entry: Entry, most: number): void {
  if (list.push(entry) > most) list.shift();
}
