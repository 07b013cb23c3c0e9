// Where other features join the life of a job. They import this folder, so `assembly.ts` registers them.
import type { Context } from "../operations/operation.ts";
import type { Store, Transaction } from "../store/store.ts";
import type { Job, JobProgress, NewJob, TransportName, WakeUp } from "./job.ts";
import type { Unasked } from "./outbox.ts";
import type { JobEnd } from "./transitions.ts";

export interface Said {
  reply?: string;
  question?: Unasked;
  /** Commands for a person's eyes that the host refused. */
  unheard: string[];
}

/** Each that takes a transaction is called inside the one that changes the job. */
export interface JobListener {
  /** May add to a job that is not stored yet. */
  prepare?(context: Context, job: Job): Promise<Job>;
  created?(transaction: Transaction, job: Job): Promise<void>;
  /** Only after a turn in which the agent said something that did not reach the store. */
  turnEnded?(transaction: Transaction, job: Job, said: Said): Promise<void>;
  /** After its supervisor has let go of it, to wait for a person. */
  parked?(context: Context, job: Job): Promise<void>;
  resumed?(transaction: Transaction, job: Job, wakeUp: WakeUp): Promise<void>;
  /** After `resumed` has committed, and before the job goes on. */
  woken?(context: Context, wakeUp: WakeUp): Promise<void>;
  finished?(transaction: Transaction, job: Job): Promise<void>;
}

/** A supervisor's hold on a running job. */
export interface Supervision {
  context: Context;
  store: Store;
  /** With all progress saved so far. */
  readonly job: Job;
  /** Aborts when the job is no longer this supervisor's, as after a cancel. */
  signal: AbortSignal;
  save(progress: JobProgress): Promise<void>;
  /** "parked": the job waits for a person, so return at once. A wake-up: go on with it. Undefined: neither. */
  parkOrWake(): Promise<"parked" | WakeUp | undefined>;
}

/** One way to get a job done. */
export interface Transport {
  /** Refuses a job that cannot be run this way, and gives it its queue. Nothing is stored yet. */
  prepare(context: Context, job: NewJob): Promise<NewJob>;
  /** If present, each job gets a detached supervisor that calls this. Undefined means that the job was parked. */
  run?(supervision: Supervision): Promise<JobEnd | undefined>;
  /** Why an answered job cannot go on in this environment. It then waits for someone who has another. */
  obstacleIn?(env: NodeJS.ProcessEnv, job: Job): string | undefined;
  /** How many jobs of one queue may run at once. */
  concurrency?(env: NodeJS.ProcessEnv): number;
  /** When its supervisor has died, a job gets a new one instead of failing. */
  isRestartable?: boolean;
  /** For a transport without supervisors: called when someone looks at an unfinished job, to expire its lease. */
  tend?(context: Context, job: Job): Promise<void>;
  /** Stops the work, after the job was cancelled or has lost its supervisor. */
  stop?(context: Context, job: Job): Promise<void>;
}

interface Features {
  transports: Record<TransportName, Transport>;
  listeners: JobListener[];
}

/** Set before any job exists: only the assembly can open a store that has their table. */
let features: Features;

export function registerFeatures(given: Features): void {
  features = given;
}

export function transportOf(name: TransportName): Transport {
  return features.transports[name];
}

export function jobListeners(): JobListener[] {
  return features.listeners;
}
