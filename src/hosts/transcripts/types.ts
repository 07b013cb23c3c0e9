/** `unknown`: it returned without an exit code, as a background command does. `running`: it never returned. */
type CallStatus = "passed" | "failed" | "unknown" | "running";

export interface CallResult {
  outcome: CallStatus;
  output: string;
  exitCode?: number;
  /** The line's exit code was another command's, so the outcome is what the output says. */
  isExitCodeHidden?: boolean;
}

/** In a change to a to-do that is known by its id, an empty text or an absent state stays as it was. */
export interface Todo {
  id?: string;
  text: string;
  state?: "open" | "done" | "dropped";
}

export interface TodoChange {
  todos: Todo[];
  /** They replace the list. */
  isWhole?: boolean;
  /** From a plan in words, in which nothing gets ticked off. */
  isFromProse?: boolean;
}

export type EventBody =
  | { kind: "user" | "reply"; text: string }
  | ({ kind: "command"; command: string } & CallResult)
  | ({ kind: "edit"; paths: string[]; change: string } & CallResult)
  | ({ kind: "tool"; name: string; input: string; todoChange?: TodoChange } & CallResult)
  /** The text is the host's summary, or empty if that is encrypted. Earlier events are kept all the same. */
  | { kind: "compaction"; text: string }
  /** The model's service failed, or the user interrupted. */
  | { kind: "error"; text: string }
  /** Something that the host did or said, such as going back to an earlier turn. */
  | { kind: "note"; text: string }
  /** Lines of a file whose format has no reader. */
  | { kind: "raw"; text: string };

/** One step of a conversation, in the same shape for every host. */
export type TranscriptEvent = EventBody & {
  /** Milliseconds since the epoch. */
  at?: number;
  /** Set on the events of a sub-agent, whose `user` is the main agent. */
  subAgent?: string;
};

export type CommandEvent = Extract<TranscriptEvent, { kind: "command" }>;

export interface Session {
  /** An agent kind, such as `claude`. */
  host: string;
  id: string;
  /** The file, folder or database that holds it. */
  path: string;
  /** The folder that it started in. */
  cwd?: string;
  updatedAt: number;
}

/** Reads only part of a long session, and passes over damage. */
export interface QuickRead {
  /** `ending`: the last few records. `sample`: the latest work, and the requests and to-dos before it. `requests`: all of them. */
  depth: "ending" | "sample" | "requests";
  /** Says that requests may be missing. */
  onGap?(): void;
}

/** What a host's lines are, judged by their text. */
export interface LineKinds {
  /** Holds no conversation, even if the line is damaged. */
  bookkeeping: RegExp;
  /** More that a quick read may pass over. */
  noise?: RegExp;
  /** A request, a to-do or a compaction summary. */
  landmark: RegExp;
}

export interface ReadContext {
  /** Where the caller works. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Reports something harmless that was skipped. */
  remark(text: string): void;
  quick?: QuickRead;
}

/** A file that may hold sessions of a project, not opened yet. */
export interface SessionFile {
  updatedAt: number;
  sessions(): Promise<Session[]>;
}

/** Where one host keeps its sessions, and how they are read. Nothing here writes to them. */
export interface SessionStore {
  /** Where the sessions that may have started in `root` or below it are. The caller checks each one's `cwd`. */
  traces(root: string, env: NodeJS.ProcessEnv): SessionFile[];
  find(id: string, env: NodeJS.ProcessEnv): Promise<Session[]>;
  /** The session in this file, if it is in this host's format. */
  describe(path: string): Session | undefined;
  /** The events are read as they are asked for, one record at a time. */
  open(session: Session, context: ReadContext): Promise<Iterable<TranscriptEvent>>;
}
