/** `unknown`: it returned without an exit code, as a background command does. `running`: it never returned. */
export type CallOutcome = "passed" | "failed" | "unknown" | "running";

export interface CallResult {
  outcome: CallOutcome;
  output: string;
  exitCode?: number;
}

export type EventBody =
  | { kind: "user" | "reply"; text: string }
  | ({ kind: "command"; command: string } & CallResult)
  | ({ kind: "edit"; paths: string[]; change: string } & CallResult)
  | ({ kind: "tool"; name: string; input: string } & CallResult)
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

export interface ReadContext {
  env: NodeJS.ProcessEnv;
  /** Reports something harmless that was skipped. */
  remark(text: string): void;
}

/** Each walk reads the source again, one record at a time. */
export type Transcript = () => Iterable<TranscriptEvent>;

/** Where one host keeps its sessions, and how they are read. Nothing here writes to them. */
export interface SessionStore {
  /** The sessions that may have started in `root` or below it. The caller checks each one's `cwd`. */
  list(root: string, env: NodeJS.ProcessEnv): Promise<Session[]>;
  find(id: string, env: NodeJS.ProcessEnv): Promise<Session[]>;
  /** The session in this file, if it is in this host's format. */
  describe(path: string): Session | undefined;
  open(session: Session, context: ReadContext): Promise<Transcript>;
}
