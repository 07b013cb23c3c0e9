// What a job's end means to whoever drives it: `run`, `carry` and workflows differ only in what they do next.
import { needsPersonToMend } from "../../hosts/launch/outage.ts";
import type { Outage } from "../../hosts/launch/types.ts";
import type { ResultView } from "./views.ts";

export type Ending =
  /** Whether or not anything verified it: a job needs no check, and a pool job meets its own only as it lands. */
  | { kind: "done" | "unchanged" }
  /** With `needsPerson`, another try is not wanted or would end the same way. */
  | { kind: "cancelled" | "failed" | "bent"; problem: string; needsPerson: boolean }
  | { kind: "outage"; problem: string; needsPerson: boolean; outage: Outage };

type EndingFacts = Pick<ResultView, "status" | "error" | "outage" | "objections" | "filesChanged">;

export function endingOf({ status, error, outage, objections, filesChanged }: EndingFacts): Ending {
  const problem = error ?? `its job was ${status}`;
  if (status === "cancelled") return { kind: "cancelled", problem, needsPerson: true };
  if (outage) return { kind: "outage", problem, needsPerson: needsPersonToMend(outage), outage };
  // Also where another of its checks failed.
  if (objections?.[0]) return { kind: "bent", problem: objections[0].message, needsPerson: true };
  if (status !== "completed") return { kind: "failed", problem, needsPerson: false };
  return { kind: filesChanged?.length === 0 ? "unchanged" : "done" };
}
