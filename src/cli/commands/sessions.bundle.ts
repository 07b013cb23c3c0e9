import { agentKind } from "../../hosts/agent-kinds.ts";
import { type Recovery, recover } from "../../hosts/recover/recover.ts";
import type { ReadContext } from "../../hosts/transcripts/types.ts";
import { type Pickers, type Transfer, transfer } from "../../hosts/transfer/transfer.ts";
import { MARKERS } from "../../kit/state/model.ts";
import { KitError } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import { type Command, defineCommand, TASK_OPTION } from "../frame/command.ts";
import type { Io } from "../frame/io.ts";
import { lines, paragraphs } from "./layout.ts";

const SOURCE_OPTIONS = {
  from: { value: "HOST", help: "The agent whose session it is, such as claude or codex" },
  session: { value: "ID", help: "The session's id, its first 8 or more characters, or its file" },
} as const;

const transferCommand = defineCommand({
  name: "transfer",
  details:
    "The session is the calling one, or the only one of this project. The whole conversation goes over, with secrets\n" +
    "redacted, and the source is only read. In a script, with no terminal, the new agent runs one turn headless.",
  options: {
    ...SOURCE_OPTIONS,
    to: { value: "HOST", help: "The agent that takes over (default: ask)" },
    split: { help: "Open it beside this pane, in tmux or Herdr" },
    tab: { help: "Open it in a new tmux window or Herdr tab" },
    "dry-run": { help: "Print the prompt, and create nothing" },
    ...TASK_OPTION,
  },
  async run({ options: { from, session, to, task, split, tab, "dry-run": isDryRun }, io }) {
    if (split && tab) throw new KitError("usage", "--split and --tab are two places. Give one of them.");
    const layout = split ? "split" : tab ? "tab" : undefined;
    const remarks = new Set<string>();
    const result = await transfer({
      ...(await surroundings(io, remarks)),
      ...{ from, session, to, task, layout, isDryRun },
      reopen: async (gone, dryRun) => (await import("./reopen.bundle.ts")).reopen(gone, io.env, dryRun),
    });
    const { source, target, place, pane, cwd, transcript, prompt, paste, reply, failure } = result;
    if (isDryRun && transcript.file) remarks.add(`A dry run: ${transcript.file} was not written.`);
    if (failure) remarks.add(`The session was handed over, but the new agent failed: ${failure}`);
    const facts = { dryRun: isDryRun, source, target, place: place?.id, pane, cwd, transcript, paste, reply, failure };
    return {
      json: isDryRun ? { ...facts, prompt } : facts,
      text: isDryRun ? prompt : describeTransfer(result),
      remarks: [...remarks],
      exitCode: failure ? 1 : 0,
    };
  },
});

const recoverCommand = defineCommand({
  name: "recover",
  details:
    "It drafts the four state files, or adds what happened since the last checkpoint. It calls no model, runs no\n" +
    "command from the session and marks nothing as verified.",
  options: { ...SOURCE_OPTIONS, "dry-run": { help: "Show what would be added, and change nothing" }, ...TASK_OPTION },
  async run({ options: { from, session, task, "dry-run": isDryRun }, io }) {
    const remarks = new Set<string>();
    const result = await recover({ ...(await surroundings(io, remarks)), from, session, task, isDryRun });
    // The brief that tells of unsaved work names its session, and has just quoted the user.
    const text = describeRecovery(result, { isDryRun, quotesUser: isDryRun || session === undefined });
    return { json: { dryRun: isDryRun, ...result }, text, remarks: [...remarks] };
  },
});

export const commands: Command[] = [transferCommand, recoverCommand];

async function surroundings(
  { cwd, env, isInteractive }: Io,
  remarks: Set<string>,
): Promise<ReadContext & { pickers?: Pickers }> {
  const pickers = isInteractive() ? await import("../../hosts/transfer/pickers.bundle.ts") : undefined;
  return { cwd, env, pickers, remark: (text) => remarks.add(text) };
}

function describeTransfer({ source, target = "", place, transcript, paste, reply }: Transfer): string {
  const size = `${plural(transcript.lines, "line")}, ${transcript.file ? `in ${transcript.file}` : "in the prompt"}`;
  return paragraphs(
    `Handed ${agentKind(source.host).name} session ${source.id} (${size}) to ${agentKind(target).name} in ${place?.label}.`,
    paste && `It takes no first prompt, so paste this line into it:\n${paste}`,
    reply,
  );
}

function describeRecovery(
  { source, action, folder, alsoChanged = [], goal, items, nextStep, words = [], deadEnds = [] }: Recovery,
  { isDryRun, quotesUser }: { isDryRun: boolean; quotesUser: boolean },
): string {
  const session = `${agentKind(source.host).name} session ${source.id}`;
  if (action === "unchanged") return `Nothing has happened in ${session} since the last checkpoint.`;
  const verbs = { created: ["Drafted", "Would draft"], updated: ["Updated", "Would update"] };
  return lines(
    `${verbs[action][isDryRun ? 1 : 0]} the state files in ${folder} from ${session}.`,
    alsoChanged.length > 0 && `Added lines about those files to ${alsoChanged.join(" and ")}.`,
    quotesUser && goal && `Goal: ${goal}`,
    ...items.map(({ marker, text, verify }) => `  ${MARKERS[marker]} ${text}${verify ? ` (VERIFY: ${verify})` : ""}`),
    ...(quotesUser ? words : []).map((text) => `The user also said: "${text}"`),
    ...deadEnds.map((text) => `A dead end: "${text}"`),
    `Next: ${nextStep}`,
    quotesUser
      ? "Nothing recovered counts as verified. `agent-handoff resume` gives the whole brief."
      : "The user's words are saved too. If you have read them whole under UNSAVED WORK, go on without `resume` or the files.",
  );
}
