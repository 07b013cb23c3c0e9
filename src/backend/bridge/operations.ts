import { z } from "zod";
import { buildBrief } from "../../kit/brief/brief.ts";
import { checkState } from "../../kit/check/check-state.ts";
import { toReport } from "../../kit/check/report.ts";
import { selectTask } from "../../kit/state/select.ts";
import { waitingNotices } from "../handoffs/notices.ts";
import { resolveFolder } from "../operations/folders.ts";
import { defineOperation, type Operation } from "../operations/operation.ts";
import { contextOf } from "./export-context.ts";
import { checkContext, deserializeContext, handoffContextSchema, serializeContext } from "./handoff-context.ts";
import { importContext } from "./import-context.ts";

const where = { workingDirectory: z.string().optional(), task: z.string().optional() };

export const resume = defineOperation({
  name: "resume",
  description: "The task's brief: goal, next step, decisions, and what is really verified.",
  readOnly: true,
  input: z.strictObject({ ...where, budget: z.int().positive().optional() }),
  output: z.object({ text: z.string() }),
  run: async (context, { workingDirectory, task, budget }) =>
    buildBrief(selectTask({ cwd: resolveFolder(context, workingDirectory), task, env: context.env }), {
      budget,
      notices: await waitingNotices(context),
    }),
});

export const checkStateFiles = defineOperation({
  name: "check_state",
  description: "Check the state files' claims against their evidence. Runs no command.",
  readOnly: true,
  input: z.strictObject({ ...where, strict: z.boolean().optional(), fresh: z.boolean().optional() }),
  output: z.object({
    ok: z.boolean(),
    counts: z.record(z.string(), z.number()),
    findings: z.array(
      z.object({
        rule: z.string(),
        severity: z.enum(["error", "warning", "note"]),
        file: z.string(),
        line: z.number(),
        column: z.number(),
        message: z.string(),
        command: z.string().optional(),
      }),
    ),
  }),
  run: async (context, { workingDirectory, ...options }) =>
    toReport(await checkState({ ...options, path: resolveFolder(context, workingDirectory), env: context.env })),
});

export const exportContext = defineOperation({
  name: "export_context",
  description: "The state files as a HandoffContext, and as a contextPayload.",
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
  description: "Create or extend state files from a HandoffContext. Its completed tasks arrive as [~].",
  readOnly: false,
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

export const BRIDGE_OPERATIONS: Operation[] = [resume, checkStateFiles, exportContext, importContextFiles];
