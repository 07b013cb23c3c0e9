// Where the work stands.
import { z } from "zod";
import { buildBrief } from "../../kit/brief/brief.ts";
import { checkState } from "../../kit/check/check-state.ts";
import { toReport } from "../../kit/check/report.ts";
import type { Report } from "../../kit/check/report-types.d.ts";
import { selectTask } from "../../kit/state/select.ts";
import { where } from "../bridge/operations.ts";
import { waitingNotices } from "../handoff-records/notices.ts";
import { resolveFolder } from "../operations/folders.ts";
import { defineOperation } from "../operations/operation.ts";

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
  output: z.custom<Report>().meta({ type: "object", description: "The same as check-state --json" }),
  run: async (context, { workingDirectory, ...options }) =>
    toReport(await checkState({ ...options, path: resolveFolder(context, workingDirectory), env: context.env })),
});
