import { oneLine } from "../../system/text.ts";
import { describeResult } from "../transcripts/progress.ts";
import type { TranscriptEvent } from "../transcripts/types.ts";

const TEXT_TITLES = {
  user: "User",
  reply: "Agent",
  compaction: "Context compacted (from here on, the agent saw this summary in place of the above)",
  error: "Stopped",
  note: "Note",
  raw: "Records",
};

/** One event as markdown. Its text is fenced, so that no output can pass for a turn of the user's. */
export function renderEvent(event: TranscriptEvent): string {
  const speaker = event.subAgent ? `Sub-agent ${oneLine(event.subAgent, 40)}: ` : "";
  const blocks = bodiesOf(event).filter((text) => text.trim());
  return `### ${speaker}${titleOf(event)}\n${blocks.map(fenced).join("")}\n`;
}

function titleOf(event: TranscriptEvent): string {
  if (event.kind === "command") return `Command (${describeResult(event)})`;
  if (event.kind === "edit") return `Edit of ${oneLine(event.paths.join(", "), 300)} (${describeResult(event)})`;
  if (event.kind === "tool") return `Tool ${oneLine(event.name, 80)} (${describeResult(event)})`;
  return event.subAgent && event.kind === "user" ? "Its instructions" : TEXT_TITLES[event.kind];
}

function bodiesOf(event: TranscriptEvent): string[] {
  if (event.kind === "command") return [event.command, event.output];
  if (event.kind === "edit") return [event.change, event.outcome === "passed" ? "" : event.output];
  return event.kind === "tool" ? [event.input, event.output] : [event.text];
}

export function fenced(text: string): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}\n`;
}
