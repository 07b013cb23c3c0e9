import { editTask, requireText } from "../../../kit/edit/draft.ts";
import { addPlan } from "../../../kit/edit/import-plan.ts";
import { appendItem, attestItem, dropItem, markDone } from "../../../kit/edit/items.ts";
import { globFromRoot } from "../../../kit/evidence/globs.ts";
import type { Task } from "../../../kit/state/find.ts";
import { describeItem } from "../../../kit/state/find-item.ts";
import { KitError } from "../../../system/errors.ts";
import { relativePath } from "../../../system/files.ts";
import { findRepository } from "../../../system/repository.ts";
import { defineCommand, TASK_OPTION } from "../../frame/command.ts";
import { describeImport, loadPlan, PLAN_FORMATS, planRemarks } from "./plan-option.ts";
import { authorOf, itemJson, itemLine, taskOf } from "./shared.ts";

export const ITEM_HELP = "ITEM is an item's number, from 1, or a unique piece of its text.";

const VERIFICATION_OPTIONS = {
  verify: { value: "COMMAND", holds: "command", help: "The shell command that will verify it, run in this folder" },
  step: { value: "TEXT", help: "How to verify it, where no command can" },
} as const;

const WHY_OPTION = {
  why: { value: "TEXT", help: "Why the item's VERIFY command is being replaced; recorded as a decision" },
} as const;

/** The task's own folder under .handoff is no place for a check. */
function folderIn({ root }: Task, cwd: string): string {
  return relativePath(root, cwd).replace(/^\.handoff(?:\/.*)?$/, "") || ".";
}

export const add = defineCommand({
  name: "add",
  usage: "[TEXT...]",
  details: `Each TEXT is one item, and the options hold for all of them.\n${PLAN_FORMATS}`,
  options: {
    ...VERIFICATION_OPTIONS,
    covers: { value: "GLOB", holds: "name", many: true, help: "The files that its evidence is to cover, as in verify" },
    from: { value: "FILE", holds: "name", help: "Add what is new in a plan, in place of TEXT (- for standard input)" },
    assumption: { help: "Add it as [?], something to be confirmed" },
    after: { value: "ITEM", holds: "name", many: true, help: "`run` starts it only once this item is verified" },
    ...TASK_OPTION,
  },
  async run(invocation) {
    const { args, options, io } = invocation;
    const { verify, step, assumption, after } = options;
    const hasOwnOptions =
      [verify, step, options.covers[0], after[0]].some((value) => value !== undefined) || assumption;
    if (options.from === undefined ? args.length === 0 : args.length > 0 || hasOwnOptions)
      throw new KitError("usage", "Give the items' TEXT, or --from FILE alone. See `agent-handoff add --help`.");
    const task = taskOf(invocation);
    if (options.from !== undefined) {
      const plan = await loadPlan(options.from, io, task.root);
      const imported = await editTask(task, (draft) => addPlan(draft, plan));
      const json = { items: imported.added.map(itemJson), known: imported.known };
      return { json, text: describeImport(imported), remarks: planRemarks(plan) };
    }
    const root = findRepository(task.root)?.root ?? task.root;
    const covers = options.covers.map((glob) => globFromRoot(requireText(glob, "--covers"), io.cwd, root));
    const marker = assumption ? "assumption" : "pending";
    const shared = { verify, step, folder: folderIn(task, io.cwd), marker, covers, after } as const;
    const items = await editTask(task, (draft) => args.map((text) => appendItem(draft, { ...shared, text })));
    const mayBeUnquoted = args.length > 1 && args.every((text) => !/\s/.test(text));
    const remarks = mayBeUnquoted ? ["Each word became an item. Put quotes around an item that has spaces."] : [];
    const json = items.map(itemJson);
    const text = items.map((item) => `Added ${itemLine(item)}`).join("\n");
    return { json: { item: json[0], items: json }, text, remarks };
  },
});

export const done = defineCommand({
  name: "done",
  usage: "<ITEM>",
  details: `${ITEM_HELP} The item needs a verification step. Only \`verify\` and \`attest\` make an [x].`,
  options: { ...VERIFICATION_OPTIONS, ...WHY_OPTION, ...TASK_OPTION },
  async run(invocation) {
    const { verify, step, why } = invocation.options;
    const task = taskOf(invocation);
    const folder = folderIn(task, invocation.io.cwd);
    const item = await markDone(task, invocation.args[0] ?? "", { verify, step, folder, why });
    const next = item.verifyCommand ? `verify ${item.number}` : `attest ${item.number} --note TEXT`;
    const text = `${itemLine(item)}\nWritten, not verified. Next: agent-handoff ${next}`;
    return { json: { item: itemJson(item) }, text };
  },
});

export const drop = defineCommand({
  name: "drop",
  usage: "<ITEM>",
  details: `${ITEM_HELP} Later items move up by one.`,
  options: { why: { value: "TEXT", required: true, help: "Why it is no longer needed" }, ...TASK_OPTION },
  async run(invocation) {
    const { item, decision } = await dropItem(taskOf(invocation), invocation.args[0] ?? "", invocation.options.why);
    const text = `Dropped item ${describeItem(item)}, recorded as ${decision}. Later items moved up by one.`;
    return { json: { item: itemJson(item), decision }, text };
  },
});

export const attest = defineCommand({
  name: "attest",
  usage: "<ITEM>",
  details: `${ITEM_HELP} Use it for what no command can show, such as a person's answer or a look at a page.`,
  options: {
    note: { value: "TEXT", required: true, help: "What was seen or said" },
    by: { value: "NAME", help: "Whose word it is (default: the agent that runs this, never a person)" },
    as: { value: "TEXT", help: "Reword the item" },
    ...WHY_OPTION,
    ...TASK_OPTION,
  },
  async run(invocation) {
    const { io } = invocation;
    const { note, by = authorOf(io.env), why, as: rewordAs } = invocation.options;
    const { item, id } = await attestItem(taskOf(invocation), invocation.args[0] ?? "", { note, by, why, rewordAs });
    return { json: { item: itemJson(item), id }, text: `${itemLine(item)} (attested, ${id})` };
  },
});
