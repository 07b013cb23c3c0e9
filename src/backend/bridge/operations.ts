import * as z from "zod";
import { selectTask } from "../../kit/state/select.ts";
import { resolveFolder } from "../operations/folders.ts";
import { defineOperation } from "../operations/operation.ts";
import { contextOf } from "./export-context.ts";
import { checkContext, deserializeContext, handoffContextSchema, serializeContext } from "./handoff-context.ts";
import { importContext } from "./import-context.ts";

export const where = { workingDirectory: z.string().optional(), task: z.string().optional() };

export const exportContext = defineOperation({
  name: "export_context",
  description: "The state files as a job context, and as a contextPayload.",
  readOnly: true,
  localOnly: true,
  input: z.strictObject(where),
  output: z.object({ payload: z.string(), context: handoffContextSchema }),
  async run(caller, { workingDirectory, task }) {
    const context = await contextOf(
      selectTask({ cwd: resolveFolder(caller, workingDirectory), task, env: caller.env }),
    );
    return { payload: serializeContext(context), context };
  },
});

export const importContextFiles = defineOperation({
  name: "import_context",
  description: "Create or extend state files from a job context. Its completed items arrive as [~].",
  localOnly: true,
  input: z.strictObject({ ...where, context: z.unknown(), goal: z.string().optional() }),
  output: z.object({ folder: z.string(), created: z.boolean(), items: z.number(), decisions: z.number() }),
  async run(caller, { workingDirectory, task: name, context: given, goal }) {
    const context = typeof given === "string" ? deserializeContext(given) : checkContext(given);
    const cwd = resolveFolder(caller, workingDirectory);
    const { task, ...imported } = await importContext(context, { cwd, task: name, env: caller.env }, goal);
    return { folder: task.folder, ...imported };
  },
});
