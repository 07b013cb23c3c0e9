import { resolve } from "node:path";
import type { ImportedPlan } from "../../../kit/edit/import-plan.ts";
import { type Plan, type PlanItem, readPlan } from "../../../kit/plans/read-plan.ts";
import { isInside, relativePath } from "../../../system/files.ts";
import { redactCommand } from "../../../system/secrets/commands.ts";
import { REDACTED, redactData, redactValues } from "../../../system/secrets/redact.ts";
import { plural } from "../../../system/text.ts";
import { readTextFile } from "../../../system/text-file.ts";
import type { Io } from "../../frame/io.ts";
import { secretsOf } from "./secrets.ts";

export const PLAN_FORMATS =
  "A plan is any markdown checklist, or the file of Spec Kit, OpenSpec, Kiro, planning-with-files, superpowers,\n" +
  "Backlog.md or Claude Code's plan mode. It is never changed, and a ticked box arrives as [~].";

/** `from` is a path, or "-" for standard input. A path outside the project would mean nothing in a committed file. */
export async function loadPlan(from: string, io: Io, root: string): Promise<Plan & { source: string | undefined }> {
  const path = ["-", "/dev/stdin"].includes(from) ? undefined : resolve(io.cwd, from);
  const plan = readPlan(path ?? "Standard input", path ? readTextFile(path).text : await io.readStdin());
  const { values } = await secretsOf(io);
  const clean = (text: string): string => redactValues(text, values);
  const cleanItem = async ({ verify, children, ...words }: PlanItem): Promise<PlanItem> => ({
    ...redactData(words, clean),
    verify: verify && (await redactCommand(verify, values, root)),
    children: await Promise.all(children.map(cleanItem)),
  });
  const source = path && isInside(root, path) ? relativePath(root, path) : undefined;
  return { goal: plan.goal && clean(plan.goal), items: await Promise.all(plan.items.map(cleanItem)), source };
}

export function describeImport({ added, known }: ImportedPlan): string {
  const ticked = added.filter(({ marker }) => marker === "completed").length;
  const checked = added.filter(({ verifyCommand }) => verifyCommand).length;
  const details = [ticked > 0 && `${ticked} ticked, so [~]`, checked > 0 && `${checked} with a check`].filter(Boolean);
  return (
    `Took ${plural(added.length, "item")} from the plan${details.length > 0 ? ` (${details.join("; ")})` : ""}.` +
    (known > 0 ? ` The task already had or has dropped ${known}.` : "")
  );
}

export function planRemarks({ items }: Plan): string[] {
  return JSON.stringify(items).includes(REDACTED) ? [`A secret in the plan was written as ${REDACTED}.`] : [];
}
