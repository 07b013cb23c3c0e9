import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { contextOf } from "../../backend/bridge/export-context.ts";
import { checkContext, deserializeContext, serializeContext } from "../../backend/bridge/handoff-context.ts";
import { importContext } from "../../backend/bridge/import-context.ts";
import { selectTask } from "../../kit/state/select.ts";
import { KitError } from "../../system/errors.ts";
import { oneLine, plural } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";
import { type Command, TASK_OPTION } from "../frame/command.ts";
import type { Io } from "../frame/io.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { parseJson } from "./json-input.ts";

const exportCommand = defineBackendCommand({
  name: "context export",
  details: "Prints a contextPayload, or with --json the context in it. Only verified items count as completed.",
  options: TASK_OPTION,
  async run({ options: { task }, io: { cwd, env } }) {
    const context = await contextOf(selectTask({ cwd, task, env }));
    return { json: context, text: serializeContext(context) };
  },
});

const importCommand = defineBackendCommand({
  name: "context import",
  usage: "[SOURCE]",
  details:
    "SOURCE is a payload, or a file with a payload or its JSON; by default standard input. Completed items arrive as [~].",
  options: { goal: { value: "TEXT", help: "The goal, if this starts a task" }, ...TASK_OPTION },
  async run({ args: [source = "-"], options: { task, goal }, io }) {
    const given = (await read(source, io)).trim();
    const context = given.startsWith("{")
      ? checkContext(parseJson(given, "The context", "Export it again."))
      : deserializeContext(given);
    const imported = await importContext(context, { cwd: io.cwd, task, env: io.env }, goal);
    const { created, folder, items, decisions } = imported;
    const summary = `${plural(items, "item")} and ${plural(decisions, "decision")}`;
    const text = `${created ? "Started a task" : "Extended the task"} in ${folder} with ${summary}.`;
    return { json: imported, text, remarks: ["Next: agent-handoff resume"] };
  },
});

async function read(source: string, io: Io): Promise<string> {
  if (source === "-") {
    if (io.isInteractive()) throw new KitError("usage", "SOURCE is missing. Give a payload or a file, or pipe one in.");
    return io.readStdin();
  }
  const path = resolve(io.cwd, source);
  if (existsSync(path)) return readTextFile(path, 1).text;
  if (/^[\w+/=\s-]{20,}$|^\s*\{/.test(source)) return source;
  throw new KitError("not_found", `"${oneLine(source, 80)}" is neither a file nor a payload. Check the path.`);
}

export const commands: Command[] = [exportCommand, importCommand];
