// Where the work stands.

import * as z from "zod";
import { unsavedForTask, unsavedWithoutTask } from "../../hosts/unsaved/announce.ts";
import { type BriefOptions, buildBrief, DEFAULT_BUDGET } from "../../kit/brief/brief.ts";
import { checkState } from "../../kit/check/check-state.ts";
import { toReport } from "../../kit/check/report.ts";
import type { Report } from "../../kit/check/report-types.d.ts";
import { findProject } from "../../kit/state/find.ts";
import { noTaskError, selectTask } from "../../kit/state/select.ts";
import { waitingNotices } from "../handoff-records/notices.ts";
import { resolveFolder } from "../operations/folders.ts";
import { defineOperation } from "../operations/operation.ts";

const where = { workingDirectory: z.string().optional(), task: z.string().optional() };

export const resume = defineOperation({
  name: "resume",
  description: "The task's brief: goal, next step, decisions, and what is really verified.",
  readOnly: true,
  input: z.strictObject({ ...where, budget: z.int().positive().optional() }),
  output: z.object({ text: z.string() }),
  async run(context, { workingDirectory, task, budget }) {
    const { env, surface } = context;
    const cwd = resolveFolder(context, workingDirectory);
    const project = findProject(cwd);
    const notices = await waitingNotices(context);
    // The agents' transcripts are their user's own, so they do not go out over HTTP.
    const asker = surface === "mcp" ? ({ env, callers: "unknown" } as const) : undefined;
    const work =
      asker && project.tasks.length === 0 && (await unsavedWithoutTask(project, asker, budget ?? DEFAULT_BUDGET));
    if (work) return { text: work.text + notices.join("\n") };
    // A receiver may have no state files until it has taken the handoff.
    if (project.tasks.length === 0 && notices[0])
      return { text: [noTaskError(project).message, ...notices].join("\n") };
    const unsaved: BriefOptions["unsaved"] =
      asker && ((state, uncommitted) => unsavedForTask(state, asker, uncommitted));
    return buildBrief(selectTask({ cwd, task, env }), { budget, notices, unsaved });
  },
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
