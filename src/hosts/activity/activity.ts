import { resolve } from "node:path";
import { kindNamed } from "../../kit/state/find.ts";
import { stateFilesIn } from "../../kit/state/state-files.ts";
import { testCommandIn } from "../../proof/runners/test-command.ts";
import { followLinks, isInside, relativePath } from "../../system/files.ts";
import { isSameCommand } from "../../system/shell-words.ts";
import { shellQuote } from "../../system/text.ts";
import { ConversationProgress, isOwnCommand } from "../transcripts/progress.ts";
import { todosInReply } from "../transcripts/todos.ts";
import type { CommandEvent, TranscriptEvent } from "../transcripts/types.ts";
import { Latest } from "./latest.ts";
import { type Dated, type IsNew, isAfter, laterOf, type Moment, NEVER } from "./moment.ts";
import { Requests } from "./requests.ts";
import { TodoList } from "./todo-list.ts";
import { deadEndsIn } from "./wording.ts";

/** A command of ours, or one of our MCP tools. */
const KIT_CALL = /(?:agent-handoff(?:\.cjs)?["']? +|^\w*agent[-_]handoff[_-]+)([a-z]+)\b|check-state(?:\.cjs)?\b/g;
const CHECKPOINTS = /^(?:init|checkpoint|handoff|finish)$/;
const RECORDS = /^(?:done|verify|attest)$/;
const EDITS_STATE = /^(?:init|add|done|drop|verify|attest|decide|note|checkpoint|handoff|recover)$/;
/** What a sub-agent did may not be in the transcript, so it may have been anything. */
const DELEGATES = /agent(?![-_]handoff)|task$|workflow|generalist|send_?(?:message|input)/i;
/** Their failure is an answer, such as "no match", and they change nothing. */
const LOOKING =
  /^(?:cd \S+ && )?(?:ls|cat|e?grep|rg|find|head|tail|wc|pwd|which|test|\[|diff|stat|tree|sed -n|git (?:status|diff|log|show|grep|branch))(?: [^>;&]*)?$/;

export type SessionCommand = Dated<{ event: CommandEvent; passedLater?: boolean }>;

/** What a session did, in bounded memory. Every fact has its moment, so that a reader can ask what is new. */
export class Activity {
  readonly progress = new ConversationProgress();
  readonly requests = new Requests();
  readonly todoList = new TodoList();
  /** By their paths from the project's root. */
  readonly files = new Latest<Dated<{ path: string }>>(500);
  readonly edits = new Latest<Moment>(100);
  /** Without the kit's own, which are in the state files already. */
  readonly commands = new Latest<SessionCommand>(20);
  readonly failures = new Latest<SessionCommand>(10);
  readonly deadEnds = new Latest<Dated<{ text: string }>>(10);
  /** The passwords in the user's turns, to be taken out of any other text about this work. */
  readonly typedSecrets = new Set<string>();
  /** `command` runs from the project's root, and does nothing but test. */
  lastTest: (SessionCommand & { command: string }) | undefined;
  /** The last test, or `verify`. */
  lastCheck: SessionCommand | undefined;
  /** The last compaction's. */
  summary = "";
  wasCompacted = false;
  /** The last command that may have changed a file. */
  acted = NEVER;
  /** The last one that removed or moved a file. */
  removed = NEVER;
  committed = NEVER;
  checkpointed = NEVER;
  /** The last checkpoint, or change to an item. */
  recorded = NEVER;
  /** The user's last turn. */
  asked = NEVER;
  started = NEVER;
  ended = NEVER;
  /** Tells its own changes to the state files from those of another session or a person in the same folder. */
  mayHaveEditedState = false;
  /** Part of the transcript was not read. */
  hasGap = false;
  /** How many steps were those of the sessions that it took over from. */
  inherited = 0;
  /** Where the session started. */
  cwd: string;
  #now: Moment = { at: 0, step: 0 };
  readonly root: string;
  readonly #isState: (path: string) => boolean;

  constructor(root: string) {
    this.root = followLinks(root);
    this.#isState = stateFilesIn(this.root);
    this.cwd = this.root;
  }

  add(event: TranscriptEvent): void {
    // An event without a time goes with the one before it.
    const now = { at: event.at ?? this.#now.at, step: this.#now.step + 1 };
    this.#now = now;
    if (this.started === NEVER) this.started = now;
    this.ended = laterOf(now, this.ended);
    this.progress.add(event);
    if (event.kind === "tool" && DELEGATES.test(event.name)) this.mayHaveEditedState = true;
    if (event.kind === "command") this.#addCommand(event, now);
    else if (event.kind === "edit" && event.outcome !== "failed")
      for (const path of event.paths) this.#addEdit(path, now);
    else if (event.subAgent) return;
    else if (event.kind === "user") this.#addRequest(now);
    else if (event.kind === "compaction") [this.summary, this.wasCompacted] = [event.text || this.summary, true];
    else if (event.kind === "tool" && event.outcome === "passed") this.#noteSaves(event.name, now);
    else if (event.kind === "reply")
      for (const text of deadEndsIn(event.text)) this.deadEnds.set(text, { text, ...now });
    const change = event.kind === "reply" ? todosInReply(event.text) : event.kind === "tool" && event.todoChange;
    if (!change) return;
    this.todoList.add(change, now);
    this.requests.noteWork();
  }

  /** The last test, unless a `verify` has passed it since. */
  get standingTest(): Activity["lastTest"] {
    return this.lastTest?.passedLater ? undefined : this.lastTest;
  }

  /** The events that follow are another session's. */
  begin(cwd: string | undefined): void {
    this.cwd = cwd ?? this.root;
    this.inherited = this.#now.step;
  }

  /** Whether a fact came after both the task's checkpoint and any that the session is seen to make. */
  newerThan(checkpoint: number, own: Moment = this.checkpointed): IsNew {
    return (fact) => fact.at > checkpoint && isAfter(fact, own);
  }

  #addRequest(now: Moment): void {
    this.asked = now;
    this.requests.add(this.progress.lastRequest, now);
  }

  #addCommand(event: CommandEvent, now: Moment): void {
    const namesState = (): unknown => event.command.match(/[\w-]+\.md\b/gi)?.some(kindNamed);
    if (!LOOKING.test(event.command) && namesState()) this.mayHaveEditedState = true;
    const calls = this.#noteSaves(event.command, now, event.outcome !== "failed" && event.outcome !== "running");
    if (isOwnCommand(event)) return;
    const run: SessionCommand = { event, ...now };
    if (calls.includes("verify") && event.exitCode !== 2 && event.exitCode !== 3) {
      this.lastCheck = run;
      this.recorded = now;
      // It prints each check that it runs. A pass of another, or of a part, says nothing of this test.
      const passed = event.outcome === "passed" ? event.output.match(/(?<=^\$ ).*/gm) : undefined;
      const { lastTest } = this;
      if (lastTest && passed?.some((line) => isSameCommand(line, lastTest.command))) lastTest.passedLater = true;
    }
    const test = testCommandIn(event.command);
    if (calls.length > 0 && !test) return;
    this.commands.set(String(now.step), run);
    if (test) {
      const folder = this.#inProject(this.cwd);
      this.lastTest = Object.assign(run, { command: folder ? `cd ${shellQuote(folder)} && ${test}` : test });
      if (isAfter(run, this.lastCheck ?? NEVER)) this.lastCheck = run;
    }
    if (LOOKING.test(event.command)) return;
    this.acted = laterOf(now, this.acted);
    if (/(?<![\w-])(?:rm|mv|unlink|del|Remove-Item) | -delete\b/.test(event.command)) this.removed = now;
    const key = test ?? event.command;
    const earlier = this.failures.get(key);
    if (event.outcome === "failed") this.failures.set(key, run);
    else if (event.outcome === "passed" && earlier) earlier.passedLater = true;
    if (event.outcome === "failed" || !/\bgit\b[^;&|]* commit\b/.test(event.command)) return;
    this.committed = now;
    this.requests.noteCommit();
  }

  /** Returns the kit's commands that the text calls. */
  #noteSaves(text: string, now: Moment, hasWorked = true): string[] {
    const calls = Array.from(text.matchAll(KIT_CALL), ([, name = ""]) => name);
    if (calls.some((name) => EDITS_STATE.test(name))) this.mayHaveEditedState = true;
    if (!hasWorked || /--help\b/.test(text)) return calls;
    if (calls.some((name) => CHECKPOINTS.test(name))) this.checkpointed = now;
    if (calls.some((name) => CHECKPOINTS.test(name) || RECORDS.test(name))) this.recorded = now;
    return calls;
  }

  #addEdit(given: string, now: Moment): void {
    const path = this.#inProject(resolve(this.cwd, given));
    if (!path) return;
    if (this.#isState(path) && path.endsWith(".md")) {
      this.checkpointed = this.recorded = now;
      this.mayHaveEditedState = true;
    } else if (!path.startsWith(".handoff/")) {
      this.files.set(path, { path, ...now });
      this.edits.set(`${now.step} ${path}`, now);
      this.requests.noteWork();
    }
  }

  #inProject(path: string): string | undefined {
    const real = isInside(this.root, path) ? path : followLinks(path);
    return isInside(this.root, real) ? relativePath(this.root, real) : undefined;
  }
}
