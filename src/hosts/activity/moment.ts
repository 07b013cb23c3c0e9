import { findDate } from "../../kit/state/dates.ts";
import type { State } from "../../kit/state/load.ts";
import { modifiedAt } from "../../system/files.ts";

/** A place in a session. Times can tie, and a sub-agent's events are read out of turn, so it takes both. */
export interface Moment {
  at: number;
  step: number;
}

export type Dated<Fact> = Fact & Moment;

/** Whether a fact came after the last checkpoint. */
export type IsNew = (fact: Moment) => boolean;

export const NEVER: Moment = { at: -1, step: 0 };

export function isAfter(one: Moment, other: Moment): boolean {
  return one.at === other.at ? one.step > other.step : one.at > other.at;
}

export function laterOf(one: Moment, other: Moment): Moment {
  return isAfter(one, other) ? one : other;
}

/** Last Updated is exact to the second. If the file was written within that, or before it, its own time is better. */
export function checkpointTime({ lastUpdated, task }: State): number {
  const written = modifiedAt(task.files.state);
  const noted = findDate(lastUpdated ?? "");
  return noted === undefined || written - noted < 2000 ? written : noted + 999;
}
