// Loaded only when there is a person to ask.
import { confirm, isCancel, select } from "@clack/prompts";
import { AGENT_KINDS } from "../agent-kinds.ts";
import type { ListedSession } from "../transcripts/choose-session.ts";
import { cancelled } from "../transcripts/step.ts";
import type { Session } from "../transcripts/types.ts";
import type { Successor } from "./targets.ts";

/** Stdout may be carrying JSON. */
const output = process.stderr;

export async function pickSession(candidates: ListedSession[]): Promise<Session> {
  const options = candidates.map(({ session, label }) => ({ value: session, label, hint: session.id }));
  return answerOf(await select({ message: "Which session?", options, output }));
}

/** Installed agents come first. The others are shown, and cannot be chosen. */
export async function pickTarget(heading: string, installed: Successor[]): Promise<string> {
  const missing = AGENT_KINDS.filter((kind) => !installed.some((target) => target.kind.id === kind.id));
  const row = (name: string, id: string): string => `${name.padEnd(17)}${id}`;
  const options = [
    ...installed.map(({ kind }) => ({ value: kind.id, label: row(kind.name, kind.id) })),
    ...missing.map(({ id, name }) => ({ value: id, label: row(name, id), hint: "not installed", disabled: true })),
  ];
  const message = `${heading}\nHand it to which agent? ${installed.length} of ${AGENT_KINDS.length} are installed.`;
  return answerOf(await select({ message, options, output }));
}

export async function showPaste(line: string): Promise<void> {
  output.write(`This agent takes no first prompt. Copy this line, to paste it there:\n\n${line}\n\n`);
  if (!answerOf(await confirm({ message: "Start it now?", output }))) throw cancelled();
}

function answerOf<Answer>(answer: Answer): Exclude<Answer, symbol> {
  if (isCancel(answer)) throw cancelled();
  return answer as Exclude<Answer, symbol>;
}
