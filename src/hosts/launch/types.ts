export const HEADLESS_HOSTS = ["claude", "codex", "gemini", "copilot", "opencode", "pi"] as const;
export type HeadlessHost = (typeof HEADLESS_HOSTS)[number];

export function isHeadlessHost(name: string): name is HeadlessHost {
  return HEADLESS_HOSTS.some((host) => host === name);
}

/**
 * - `edit`: edit the project and the `writable` folders, and run `agent-handoff ask`.
 * - `shell`: also run any command, inside the host's sandbox if it has one.
 * - `full`: no sandbox and no approvals.
 */
export const RIGHTS = ["edit", "shell", "full"] as const;
export type Rights = (typeof RIGHTS)[number];

export interface LaunchRequest {
  prompt: string;
  /** Absolute. */
  cwd: string;
  /** The caller's environment. What marks it as another agent's session is removed. */
  env: NodeJS.ProcessEnv;
  /** An existing folder that belongs to this run alone. */
  scratch: string;
  model?: string;
  /** Absolute folders outside `cwd`, such as the store's. */
  writable?: readonly string[];
  /** The session id of an earlier run. */
  resume?: string;
  /** It may also read and comment on ChangeSets. */
  isReviewer?: boolean;
  /** Default: `edit`. */
  rights?: Rights;
  /** Shell commands that it may run even with `edit` rights, such as its own check. */
  commands?: readonly string[];
  /** Another agent can take over, so minutes of retries would be wasted. */
  givesUpEarly?: boolean;
}

export interface LaunchPlan {
  args: string[];
  /** Close stdin after writing this: several hosts wait for its end. */
  stdin: string;
  env: NodeJS.ProcessEnv;
  /** Content by absolute path, to be written before the start. Their folders may not exist yet. */
  files: Record<string, string>;
  /** A file that the host may write as it exits. Its text goes to `OutputReader.finish`. */
  reportFile?: string;
  /** Set when the id is known before the start. Copilot prints it only as it ends. */
  sessionId?: string;
}

export interface Usage {
  /** Cached tokens included. */
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
  /** Only where the host reports it. */
  costUsd?: number;
}

export const OUTAGE_KINDS = ["limit", "unavailable", "login", "billing"] as const;

/** The provider would not or could not answer. That is the agent's trouble, and says nothing of its work. */
export interface Outage {
  kind: (typeof OUTAGE_KINDS)[number];
  /** Only where the host says. */
  resetsAt?: string;
}

export interface TurnResult {
  ok: boolean;
  /** Present exactly when `ok` is false. */
  reason?: string;
  /** Why it failed, if the provider was the cause. */
  outage?: Outage;
  reply: string;
  sessionId?: string;
  usage?: Usage;
  /** Tool calls that the host refused, also in a run that succeeded. */
  refusals: string[];
  /** In full, those of them that would have put a question or a review before a person. */
  unheard: string[];
  /** The files that its edit tools wrote, as the host names them. */
  edited: string[];
  /** The shell commands that it ran. */
  commands: string[];
}

export interface ProcessEnd {
  exitCode: number | null;
  signal?: string | null;
  /** The text of the plan's `reportFile`, if it was written. */
  report?: string;
}

export interface OutputReader {
  stdout(chunk: Buffer | string): void;
  stderr(chunk: Buffer | string): void;
  /** Set as soon as the host has printed it. */
  readonly sessionId: string | undefined;
  /** The host has said that its turn is over, whether or not it goes on to exit. */
  readonly isFinished: boolean;
  finish(end: ProcessEnd): TurnResult;
}
