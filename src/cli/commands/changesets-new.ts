import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { importIssue } from "../../backend/changesets/issues.ts";
import { nextStep } from "../../backend/changesets/lifecycle.ts";
import type { ChangeSetView } from "../../backend/changesets/model.ts";
import { newChangeSet } from "../../backend/changesets/operations.ts";
import { KitError, toKitError } from "../../system/errors.ts";
import { oneLine, shellQuote } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";
import type { Command, CommandOutput } from "../frame/command.ts";
import type { Io } from "../frame/io.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { paragraphs } from "./layout.ts";

const TARGET_OPTION = { target: { value: "BRANCH", help: "Start from and merge into this (default: main)" } } as const;
const HINT = "<!-- Say what should change. Each `- [ ] …` line becomes an item of the task. -->";

export const changeSetNew: Command = defineBackendCommand({
  name: "changeset new",
  usage: "<TITLE>",
  details: "On a terminal it first opens the spec in $VISUAL or $EDITOR. Each `- [ ]` line there becomes an item.",
  options: {
    description: { value: "TEXT", help: "A short account, which heads the pull request" },
    spec: { value: "FILE", help: "Take the spec from a file, or with - from standard input" },
    "no-edit": { help: "Open no editor" },
    ...TARGET_OPTION,
  },
  async run({ args: [title = ""], options, io, call }) {
    const { description, spec, target: targetBranch } = options;
    const create = async (specContent?: string): Promise<CommandOutput> =>
      created(await call(newChangeSet, { title, description, specContent, targetBranch }), options.json);
    if (spec !== undefined)
      return create(spec === "-" ? await io.readStdin() : readTextFile(resolve(io.cwd, spec)).text);
    const editor = io.env.VISUAL || io.env.EDITOR;
    if (!editor || options["no-edit"] || options.json || !io.isInteractive()) return create();
    return withEditedSpec(io, editor, paragraphs(`# ${oneLine(title)}`, description, HINT), create);
  },
});

export const changeSetImportIssue: Command = defineBackendCommand({
  name: "changeset import-issue",
  usage: "<URL>",
  details: "The issue's text becomes the spec. A private one needs GH_TOKEN or `gh auth login`.",
  options: TARGET_OPTION,
  async run({ args: [url = ""], options, io, call }) {
    return created(await importIssue(call, io.env, url, options.target), options.json);
  },
});

function created(changeSet: ChangeSetView, isJson: boolean): CommandOutput {
  const remarks = [
    `Work on ${changeSet.source_branch}: cd ${shellQuote(changeSet.worktree_path)}`,
    `Then: ${nextStep(changeSet)}`,
  ];
  return { json: changeSet, text: changeSet.id, remarks: isJson ? [] : remarks };
}

/** The draft is a file of the client's, so this works through a server too. It is kept if anything fails. */
async function withEditedSpec(
  { cwd, env }: Io,
  editor: string,
  draft: string,
  create: (spec: string) => Promise<CommandOutput>,
): Promise<CommandOutput> {
  const folder = mkdtempSync(join(tmpdir(), "agent-handoff-spec-"));
  const path = join(folder, "SPEC.md");
  writeFileSync(path, `${draft}\n`);
  try {
    // Through the shell, as git does, since an editor may come with arguments: `code --wait`.
    const line = `${editor} ${process.platform === "win32" ? `"${path}"` : shellQuote(path)}`;
    const { status } = spawnSync(line, { cwd, env, shell: true, stdio: "inherit" });
    if (status !== 0) throw new KitError("failed", `The editor (${editor}) failed, so no ChangeSet was made.`);
    const outcome = await create(readTextFile(path).text.replace(HINT, ""));
    rmSync(folder, { recursive: true, force: true });
    return outcome;
  } catch (thrown) {
    const { code, message } = toKitError(thrown);
    throw new KitError(code, `${message} The spec is kept; use it with --spec ${shellQuote(path)}`);
  }
}
