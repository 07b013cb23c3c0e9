// Turns what a session did into the words of the state files. Nothing here is ever verified.
import { commandStep } from "../../kit/edit/write-items.ts";
import { prose } from "../../kit/edit/write-sections.ts";
import { listSome, oneLine, plural } from "../../system/text.ts";
import type { Activity } from "./activity.ts";

const MOST_FILES = 12;

export interface RecoveredItem {
  marker: "completed" | "assumption";
  text: string;
  /** A test command that the session ran. */
  verify?: string;
}

/** `unexplained` are uncommitted files that no recorded edit touched: a command's work, or someone else's. */
export function itemsOf({ turns, lastTest, progress }: Activity, unexplained: string[]): RecoveredItem[] {
  const items = turns.map(({ request, files, test = lastTest?.command }): RecoveredItem => {
    const edits = `Edits to ${listSome([...files], MOST_FILES)}`;
    const purpose = `"${oneLine(request, 100)}"`;
    return test
      ? { marker: "completed", text: `${edits} for ${purpose}`, verify: test }
      : { marker: "assumption", text: `${edits} do what was asked in ${purpose}; no test was run` };
  });
  if (unexplained.length > 0) {
    const text = `Uncommitted changes to ${listSome(unexplained, MOST_FILES)} belong to this task; no recorded edit made them`;
    items.push({ marker: "assumption", text, verify: lastTest?.command });
  }
  for (const command of progress.inFlight) {
    items.push({ marker: "assumption", text: `${quoted(command)} did no harm; it was running when the session ended` });
  }
  if (items.length > 0) return items;
  return [{ marker: "assumption", text: `Nothing was changed yet for "${oneLine(progress.lastRequest, 100)}"` }];
}

/** `earlier` is the next step of the last checkpoint. */
export function nextStepOf({ progress, lastTest }: Activity, earlier: string | undefined): string {
  const [inFlight] = progress.inFlight;
  const steps = [
    inFlight && `Find out what ${quoted(inFlight)} did, since it never returned.`,
    lastTest?.hasFailed && `Run ${quoted(lastTest.command)} and fix what fails: its last run ${lastTest.result}.`,
    progress.ending.kind !== "replied" &&
      `Finish the request that was cut off: "${oneLine(progress.lastRequest, 200)}".`,
    "Check the recovered items against `git diff`, then verify them.",
    earlier && `The step noted before was: ${oneLine(earlier, 300)}`,
  ];
  return steps.filter(Boolean).join(" ");
}

export function describeEnding({ progress: { ending } }: Activity): string {
  if (ending.kind === "error") return `was cut off by "${oneLine(ending.text, 200)}"`;
  return ending.kind === "replied" ? "had finished its turn" : "stopped in the middle of a turn";
}

/** A section for HANDOFF.md. It stays out of the evidence log, since the kit did not see these commands run. */
export function historySection(activity: Activity, source: string): string {
  const { requests, commands, commandCount, turns, progress } = activity;
  const files = [...new Set(turns.flatMap((turn) => [...turn.files]))];
  const omitted = commandCount - commands.length;
  const lines = [
    ...requests.map((request) => `The user asked ${prose(`"${request}"`)}`),
    files.length > 0 && `It edited ${prose(listSome(files, 100))}`,
    omitted > 0 && `It ran ${plural(omitted, "earlier command")}, not listed here`,
    ...commands.map(({ command, result }) => `It ran ${commandStep(command)} (${result})`),
    progress.ending.kind === "replied" && `It last said ${prose(`"${oneLine(progress.ending.text, 400)}"`)}`,
  ];
  const intro = `From the transcript of ${source}, which ${describeEnding(activity)}. None of this is evidence.`;
  return `## Recovered Session\n\n${prose(intro)}\n\n${lines.flatMap((line) => (line ? `- ${line}\n` : [])).join("")}`;
}

function quoted(command: string): string {
  return `\`${oneLine(command, 200).replaceAll("`", "'")}\``;
}
