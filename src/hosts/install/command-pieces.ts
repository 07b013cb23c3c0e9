// /checkpoint, /resume and /handoff, in each host's own form.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { listFolder } from "../../system/files.ts";
import { textOfFile } from "../fields.ts";
import type { Host } from "../table.ts";
import { commandLine, type Installation } from "./launcher.ts";
import type { Piece } from "./pieces.ts";
import type { InstallRecord } from "./record.ts";
import { locate, realPath, skillFolders } from "./scope.ts";

interface SlashCommand {
  name: string;
  description: string;
  steps: string[];
}

const SAVE =
  "with the one concrete next step, `--do-not TEXT` for each of my constraints and `--dead-end TEXT` for each approach that failed. With no task, that starts one.";
const RECORD_WORK =
  "Bring the items up to date with `agent-handoff add TEXT`, `done ITEM` and `verify ITEM`. Never type an `[x]` yourself.";

export const SLASH_COMMANDS: SlashCommand[] = [
  {
    name: "checkpoint",
    description: "Save where the current task stands",
    steps: [`Run \`agent-handoff checkpoint --next TEXT\` ${SAVE}`, RECORD_WORK, "Tell me what you saved."],
  },
  {
    name: "resume",
    description: "Pick up the saved task where it stopped",
    steps: [
      "Run `agent-handoff resume` and read the brief.",
      "Tell me in a few lines what is verified, what is only written, and what is still assumed.",
      "Go on with the next step. Verify a `[~]` item before you build on it.",
    ],
  },
  {
    name: "handoff",
    description: "Leave the task ready for another agent or person",
    steps: [
      `Run \`agent-handoff handoff --next TEXT\` ${SAVE} Add \`--to NAME\` if I named a successor.`,
      `Fix what it reports. ${RECORD_WORK}`,
    ],
  },
];

/** Its own name unless the host has a command of that name. */
export function usualName(name: string, host: Host): string {
  return host.commands.taken.includes(name) ? `${name}-task` : name;
}

export function commandPieces(target: Installation, record: InstallRecord): { names: string[]; pieces: Piece[] } {
  const { host, scope } = target;
  const folder = locate(host.commands.folder, host, scope);
  const chosen = SLASH_COMMANDS.map((command) => {
    const usual = usualName(command.name, host);
    const name = isUsers(usual, filesOf(command, usual, target), target, record) ? `${command.name}-task` : usual;
    return { name, files: filesOf(command, name, target) };
  });
  return {
    names: chosen.map(({ name }) => host.commands.prefix + name),
    pieces: chosen
      .flatMap(({ files }) => Object.entries(files))
      .map(([file, content]) => ({ kind: "file", what: "commands", path: join(folder, file), content })),
  };
}

/** Whether the user has a command or a skill of this name. Hosts offer both in one list. */
function isUsers(
  name: string,
  files: Record<string, string>,
  { host, scope }: Installation,
  record: InstallRecord,
): boolean {
  const [[file, content] = ["", ""]] = Object.entries(files);
  const path = join(locate(host.commands.folder, host, scope), file);
  const isRecorded = (other: string): boolean => record.entries.some(({ piece }) => piece.path === realPath(other));
  if (isRecorded(path)) return false;
  if (existsSync(path)) return textOfFile(path) !== content;
  return skillFolders(host, scope).some((folder) => {
    const skill = join(folder, name);
    return listFolder(skill).length > 0 && !isRecorded(join(skill, "SKILL.md"));
  });
}

function filesOf({ description, steps }: SlashCommand, name: string, target: Installation): Record<string, string> {
  const body = [
    `${description}, as the agent-handoff-kit skill describes.`,
    `Below, \`agent-handoff\` stands for: ${commandLine(target)}`,
    `${steps.map((step, index) => `${index + 1}. ${step}`).join("\n")}\n`,
  ].join("\n\n");
  // The skill is what the model should find by itself. These are for the user, and cost no context until typed.
  const fields = `description: ${description}\ndisable-model-invocation: true`;
  switch (target.host.commands.form) {
    case "plain":
      return { [`${name}.md`]: body };
    case "markdown":
      return { [`${name}.md`]: `---\n${fields}\n---\n${body}\n$ARGUMENTS\n` };
    case "toml":
      return { [`${name}.toml`]: `${stringify({ description, prompt: `${body}\n{{args}}` }).trim()}\n` };
    case "skill":
      return {
        [`${name}/SKILL.md`]: `---\nname: ${name}\n${fields}\n---\n${body}`,
        ...(target.host.id === "codex" && {
          [`${name}/agents/openai.yaml`]: "policy:\n  allow_implicit_invocation: false\n",
        }),
      };
  }
}
