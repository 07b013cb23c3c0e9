import type { z } from "zod";
import type { HeadlessHost, Rights, Usage } from "../../hosts/launch/types.ts";
import type { CheckSettings } from "../../kit/rules/rule.ts";
import type { UntestedLine, Verdict } from "../../proof/verdict.ts";
import type { HandoffContext } from "../bridge/handoff-context.ts";
import type { WorkVerdict } from "./checks.ts";
import type { checkView, objectionView, workView } from "./result.ts";

export const JOB_STATUSES = ["queued", "running", "completed", "failed", "cancelled"] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

export const TRANSPORT_NAMES = ["cli", "pool", "a2a"] as const;
export type TransportName = (typeof TRANSPORT_NAMES)[number];

export const VERIFICATIONS = ["verified", "failed", "unverified"] as const;
export type Verification = (typeof VERIFICATIONS)[number];

/** One line of the Definition of Done. */
export interface Criterion {
  id: string;
  description: string;
  required: boolean;
  /** A shell command that the sender's side runs afterwards. */
  command?: string;
  /** Where the command runs, from the job's folder. */
  folder?: string;
  /** Came from a `check` or a VERIFY step. Running it is our part, so the receiver is not asked to commit to it. */
  isOwnCheck?: boolean;
}

/** The item of the state files that a job works on. It is found again by its words, since numbers shift. */
export interface LinkedItem {
  task?: string;
  claim: string;
  /** The criterion whose command settles the item. */
  criterionId?: string;
}

/** The task's set-up command, which gives a fresh worktree what git does not carry. */
export interface SetUp {
  command: string;
  /** From the top of the working tree. */
  folder: string;
}

/** What was asked for. It never changes, and holds no secret. */
export interface JobSpec {
  prompt: string;
  agent?: HeadlessHost;
  agentUrl?: string;
  /** The sender's folder. */
  workingDirectory: string;
  /** Where that is within its repository. */
  subfolder?: string;
  model?: string;
  timeoutMs: number;
  spawnMode: "headless" | "tmux";
  rights: Rights;
  worktree: boolean;
  requiredCapabilities: string[];
  /** For a pool job: how long a worker may be silent, and the sender's commit. */
  pool?: { leaseMs: number; commit?: string };
  context?: HandoffContext;
  criteria: Criterion[];
  /** How many turns the agent gets to make the checks pass. */
  attempts: number;
  item?: LinkedItem;
  /** The set of state files that it works for, which also records the answers to its questions. */
  task?: string;
  /** The ChangeSet that it works on or reviews, and where its branch stood. */
  changeSet?: { id: string; isReview: boolean; commit?: string };
  senderSpiffeId?: string;
  /** 1 for a job that no other job started. */
  depth: number;
  /** The machine that took the job, and the folder there for its logs. */
  machine: string;
  folder: string;
  /** More paragraphs for the agent's prompt, such as its persona's guidance. */
  instructions?: string[];
  /** Shell commands that its agent may run with `edit` rights, besides the job's checks. */
  commands?: string[];
  setUp?: SetUp;
  /** How its checks are judged. Read before the agent starts, since it can edit the configuration. */
  settings?: Pick<CheckSettings, "prove" | "trace" | "rules"> & { unconfined?: boolean | undefined };
  /** It goes on from an earlier job's work, which is stored as its own patch. */
  hasBegun?: boolean;
  /** Its sender has a try left, which it may spend as one more turn on lines that no test holds. */
  hasSpareTry?: boolean;
  /** Its set-up and checks have been tried in a fresh worktree already. */
  isTried?: boolean;
  /** Another agent can take over after a limit or an outage. */
  givesUpEarly?: boolean;
}

export interface HandshakeState {
  status: "pending" | "accepted" | "rejected";
  reason?: string;
  detail?: string;
  retryCount?: number;
}

/** What a holder has learned so far, and a later holder needs. */
export interface JobProgress {
  handshake?: HandshakeState;
  /** Where the agent works: the sender's folder, or its place in the job's worktree. */
  workspace?: string;
  worktree?: string;
  /** With the attachment "source-patch", what its worktree begins with. */
  commit?: string;
  /** The snapshot that the job's change is measured from. */
  baseline?: string;
  /** The snapshot after the agent's latest turn. */
  turnEnd?: string;
  sessionId?: string;
  usage?: Usage;
  /** A turn of its agent reported no cost, so `usage` may say too little. */
  isCostUnknown?: boolean;
  /** Files outside its worktree that its agent wrote. */
  strayEdits?: string[];
  reply?: string;
  /** Counts against the time-out. Waiting for a person does not. */
  spentMs?: number;
  /** It has waited for a person, and does not count towards the cap until it goes on. */
  gaveUpPlace?: boolean;
  /** Turns that were given to repair failed checks, or after a limit or an outage. */
  repairs?: number;
  /** The work as it was verified, before its agent's one turn for the lines that no test holds. */
  passed?: Pick<JobProgress, "baseline" | "turnEnd" | "reply"> & { verdict: WorkVerdict };
  /** The identity of the agent's process, so that it can be ended without its supervisor. */
  agentProcess?: string;
  /** The names of the variables that the agent's login may have come from. */
  login?: { needed: string[]; others: string[] };
  /** Why it does not go on although it was answered. */
  heldUp?: string;
  /** For a pool job, whose next worker has no session to resume: what its agent said, and the answers. */
  earlierTurns?: string[];
  /** A pool job's attempts are counted anew after each answer. */
  attemptsBeforeAnswer?: number;
  /** What a transport keeps for itself, such as a remote task's id. */
  remote?: Record<string, string>;
}

export interface CriterionResult extends z.output<typeof checkView> {
  /** Spares the next run of this check its extra runs. */
  judged?: Verdict;
  /** The changed lines that no test holds. */
  untested?: Omit<UntestedLine, "key">[] | undefined;
}

export type JobObjection = z.output<typeof objectionView>;

export interface JobResult extends z.output<typeof workView> {
  verification: Verification;
  /** It had an item, and changed nothing. */
  isEmpty?: boolean;
  /** A check failed for want of a file that its worktree lacks. This names it, with the remedy. */
  lack?: string;
  /** Tool calls that its host refused. */
  refusals?: string[];
  checks?: CriterionResult[];
}

/** Ends a wait. With a message, the agent's session goes on with it. Without, the job just concludes. */
export interface WakeUp {
  waitedOn: string;
  message?: string;
}

export interface Job {
  id: string;
  status: JobStatus;
  transport: TransportName;
  /** Within a transport, jobs of one queue compete for the same runners, oldest first. */
  queue: string;
  /** Unique. Submitting the same key again gives the job that it made before. */
  requestKey?: string;
  /** The id of whatever started it: a job, a delegation, a workflow run. */
  origin?: string;
  /** Which guidance its agent is given. The flag, the JSON field and the column are named `role`. */
  persona?: string;
  /** Counts claims. A holder names its attempt in every change, so one that was replaced is refused. */
  attempt: number;
  /** A supervisor's process identity, or a worker's id. */
  holder?: string;
  leaseExpiresAt?: string;
  /** The id of the question that it waits for. */
  waitingOn?: string;
  wakeUp?: WakeUp;
  createdAt: string;
  startedAt?: string;
  finishedAt?: string;
  error?: string;
  progress: JobProgress;
  result?: JobResult;
  spec: JobSpec;
}

/** A job that is not stored yet, with bytes to be stored beside it. */
export interface NewJob extends Job {
  attachments?: Record<string, Buffer>;
}

export function hasChecks({ criteria }: Pick<JobSpec, "criteria">): boolean {
  return criteria.some(({ command }) => command !== undefined);
}

export const RUN_PREFIX = "run_";

/** Such a job is told of as its run's item. */
export function isOfRun({ origin }: { origin?: string | undefined }): boolean {
  return origin?.startsWith(RUN_PREFIX) === true;
}

export function isFinished({ status }: { status: JobStatus }): boolean {
  return status !== "queued" && status !== "running";
}
