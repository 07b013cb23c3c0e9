import type { RunState } from "./run-state.ts";
import type { LaunchPlan, LaunchRequest, ProcessEnd, Rights } from "./types.ts";

export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** A request that has been checked and given its defaults. */
export interface Launch extends LaunchRequest {
  rights: Rights;
  writable: readonly string[];
  commands: readonly string[];
}

/** All that differs between hosts when they run headless. */
export interface Adapter {
  /** Hosts give other text a meaning of its own: a new session, the latest one, or a file. */
  sessionIdPattern: RegExp;
  editTools: readonly string[];
  /** Past this the host refuses the prompt or cuts it short. */
  promptLimit?: { size: number; unit: "characters" | "bytes" };
  /** `env` holds changes only; `undefined` removes a variable. */
  plan(launch: Launch): Pick<LaunchPlan, "args"> & Partial<Omit<LaunchPlan, "stdin">>;
  /** Takes one line of stdout, parsed. Hosts change often, so unknown events and fields are skipped. */
  onEvent(event: unknown, run: RunState): void;
  onStderrLine?(line: string, run: RunState): void;
  onEnd?(end: ProcessEnd, run: RunState): void;
  /** Whether the usage after a resume includes the session's earlier runs. */
  reportsRunningTotal: boolean;
}

/** `--flag=value`, because a flag that takes a list would swallow the words after a separate value. */
export function option(flag: string, value: string | undefined): string[] {
  return value === undefined ? [] : [`${flag}=${value}`];
}
