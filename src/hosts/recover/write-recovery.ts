import { applyCheckpoint, type Checkpoint } from "../../kit/edit/checkpoint.ts";
import type { Draft } from "../../kit/edit/draft.ts";
import { appendItem } from "../../kit/edit/items.ts";
import { changeItem, commandStep, manualStep } from "../../kit/edit/write-items.ts";
import { prose, setHeader } from "../../kit/edit/write-sections.ts";
import type { State } from "../../kit/state/load.ts";
import { digestOf } from "../../system/digest.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { bounded, listSome, oneLine } from "../../system/text.ts";
import type { Activity } from "../activity/activity.ts";
import type { IsNew } from "../activity/moment.ts";
import { agentKind } from "../agent-kinds.ts";
import { describeEnding, describeResult } from "../transcripts/progress.ts";
import { causeOfFailure } from "../transcripts/test-results.ts";
import type { Session } from "../transcripts/types.ts";
import type { Found, RecoveredItem } from "./findings.ts";

const SUMMARY_BYTES = 12_000;
const STEP_WITHOUT_TEST = "Read the change in git diff, and find a check for it";

export async function writeFound(draft: Draft, { requests }: Activity, found: Found, more: Checkpoint): Promise<void> {
  for (const item of found.items) writeItem(draft, item);
  await applyCheckpoint(draft, {
    goal: found.goal,
    // The goal holds only the start of a long request.
    request: found.goal && !found.goal.includes(requests.goal) ? requests.goal : undefined,
    next: found.nextStep,
    // Under the heading "Do NOT", a bare "Always use pnpm" would say the opposite.
    doNot: found.words?.map((text) => `Forget that the user said: "${text}"`),
    deadEnds: found.deadEnds?.map((text) => `The last agent said: "${text}"`),
    ...more,
  });
}

export async function writeRecovery(
  draft: Draft,
  source: Session,
  activity: Activity,
  isNew: IsNew,
  found: Found & { carried: string | undefined },
): Promise<void> {
  const label = `${agentKind(source.host).name} session ${source.id}, which ${describeEnding(activity.progress.ending)}`;
  await writeFound(draft, activity, found, { phase: `Recovered from ${label}.`, by: "agent-handoff recover" });
  setHeader(draft, { drafted: digestOf(draft.state.nextStep ?? ""), carried: found.carried?.length.toString() });
  const { text } = draft.document("handoff");
  const lines = newHistory(draft.state, activity, isNew);
  if (lines.length === 0) return;
  const intro = prose(`From the transcript of ${label}. None of this is evidence.`);
  const section = `\n\n## Recovered Session\n\n${intro}\n\n${lines.join("\n")}\n`;
  draft.splice("handoff", { start: text.trimEnd().length, end: text.length, text: section });
}

/** The next step, or if `recover` drafted it, the end that it carried over from the step before. */
export function chosenStep({ nextStep, header: { drafted, carried } }: State): string | undefined {
  if (!nextStep) return undefined;
  if (drafted !== digestOf(nextStep)) return oneLine(redactSecrets(nextStep), 300);
  return carried && nextStep.slice(-Number(carried));
}

function writeItem(draft: Draft, item: RecoveredItem): void {
  const step = item.marker === "completed" && !item.verify ? STEP_WITHOUT_TEST : undefined;
  const pending = draft.state.items.find(({ claim, marker }) => claim === item.text && marker === "pending");
  if (!pending) appendItem(draft, { ...item, step });
  else if (item.marker === "completed") {
    const given = item.verify ? commandStep(item.verify) : manualStep(STEP_WITHOUT_TEST);
    const verify = pending.verifyStep ? undefined : given;
    draft.splice("state", ...changeItem(draft.document("state"), pending, { marker: "completed", verify }));
  }
}

/** The lines that HANDOFF.md lacks. They stay out of the evidence log, since the kit did not see these commands run. */
export function newHistory(state: State, activity: Activity, isNew: IsNew): string[] {
  const { requests, commands, failures, progress, summary } = activity;
  const handoff = state.documents.handoff?.text ?? "";
  const isQuoted = (text: string): boolean =>
    state.request === text ||
    [state.goal, ...state.doNot, ...state.notes].some((entry) => entry?.endsWith(`"${text}"`));
  const files = activity.files.values.filter(isNew).map(({ path }) => path);
  const runs = [...new Set([...failures.values, ...commands.values])].filter(isNew).sort((a, b) => a.step - b.step);
  const lines = [
    ...requests.turns
      .filter((turn) => isNew(turn) && !isQuoted(turn.text))
      .map(({ text }) => `The user asked ${prose(`"${text}"`)}`),
    files.length > 0 && `It edited ${prose(listSome(files, 100))}`,
    ...runs.map(({ event }) => {
      const cause = event.outcome === "failed" ? causeOfFailure(event) : "";
      return `It ran ${commandStep(oneLine(event.command, 200))} (${describeResult(event)})${cause && prose(cause)}`;
    }),
    progress.ending.kind === "replied" && `It last said ${prose(`"${oneLine(progress.ending.text, 400)}"`)}`,
  ];
  const summaryLines = bounded(summary, SUMMARY_BYTES)
    .split("\n")
    .filter((line) => line.trim());
  // In quotes, no line of it can be read as a label of ours, such as "Next step:".
  const quotedSummary = summaryLines.map((line) => `\n  - ${prose(`"${line.trim()}"`)}`).join("");
  if (summary) lines.push(`Its last compaction summary said${quotedSummary}`);
  return [...new Set(lines)].flatMap((line) => (line && !handoff.includes(line) ? `- ${line}` : []));
}
