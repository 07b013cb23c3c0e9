// Whether a claim is believed. The rules, the brief, the bridge, ChangeSets and the page all take their answer from here.

import type { Proof } from "../state/judgement.ts";
import { FRESHNESS } from "./freshness.ts";
import { type Grading, gradeClaim, type Waiver } from "./grade.ts";
import type { CitedPass, Support } from "./support.ts";

/**
 * `unchecked`: a captured pass whose staleness is unknown, outside git. `reported`: a hand-written entry in a log that
 * predates sealing. `unsupported`: it fails a rule other than staleness.
 */
export type Standing = "fresh" | "drifted" | "stale" | "unchecked" | "attested" | "reported" | "unsupported";

export interface Belief extends Grading {
  standing: Standing;
  isBelieved: boolean;
  /** The cited pass that stands worst against today's code. */
  weakest: CitedPass | undefined;
}

/** `faults` are the ids of the rules that object to the claim itself, whatever severity the project gave them. */
export function judgeClaim(
  support: Support,
  faults: readonly string[] = [],
  waivers: Waiver[] = [],
  proof?: Proof,
): Belief {
  const { passes, relied } = support;
  const rank = ({ freshness }: CitedPass): number => FRESHNESS.indexOf(freshness.level);
  const [weakest] = passes.toSorted((a, b) => rank(b) - rank(a));
  const level = weakest?.freshness.level;
  const byWord = relied.some(({ kind }) => kind === "attested") ? "attested" : "reported";
  const standing = faults.length > 0 ? "unsupported" : level === "unknown" ? "unchecked" : (level ?? byWord);
  return {
    ...gradeClaim(support, faults, waivers, proof),
    standing,
    isBelieved: !["stale", "reported", "unsupported"].includes(standing),
    weakest,
  };
}
