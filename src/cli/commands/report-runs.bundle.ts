// What `report` gets from the store: the same as `status`, less what the kit's own report has said.

import { createBackend } from "../../backend/assembly.ts";
import { type Overview, projectStatus } from "../../backend/status/overview.ts";
import { escapeCode } from "../../kit/markdown/escape.ts";
import { type Additions, asText, formatReview } from "../../kit/report/markdown.ts";
import type { Review } from "../../kit/report/review.ts";
import { messageOf } from "../../system/errors.ts";
import type { Place } from "../../system/shell.ts";
import type { CommandOutput } from "../frame/command.ts";
import { lines } from "./layout.ts";

export async function withRuns(review: Review, names: string[], { cwd, env }: Place): Promise<CommandOutput> {
  const place = { cwd, env };
  const backend = createBackend(place);
  try {
    const overview = await backend.call({ ...place, surface: "cli" }, projectStatus, {});
    const isNew = ({ task, isInFiles }: { task?: string; isInFiles?: boolean }): boolean =>
      !isInFiles && task !== undefined && names.includes(task);
    const added = { needsPerson: overview.needsPerson.filter(isNew), morning: overview.morning.filter(isNew) };
    return { json: { ...review, ...added }, text: formatReview(review, sectionsFor(added, names.length > 1)) };
  } catch (error) {
    const remark = `The runs are left out, since the store could not be read. ${messageOf(error)}`;
    return { json: review, text: formatReview(review), remarks: [remark] };
  } finally {
    await backend.close();
  }
}

function sectionsFor({ needsPerson, morning }: Pick<Overview, "needsPerson" | "morning">, isNamed: boolean): Additions {
  const where = (task = ""): string => (isNamed ? `${escapeCode(task)} ` : "");
  const needs = needsPerson.map(({ task, summary, command, retry }) =>
    lines(
      `- ${where(task)}${asText(summary, summary.length)}`,
      `  - ${retry ? "Accept: " : ""}${escapeCode(command)}`,
      retry && `  - Refuse and retry: ${escapeCode(retry)}`,
    ),
  );
  const sections = morning.map(
    ({ task, title, lines: all }) =>
      `### ${where(task)}${title}\n\n${lines(...all.map((line) => `- ${asText(line)}`))}`,
  );
  return { first: needs[0] && `### Needs you\n\n${lines(...needs)}`, last: sections };
}
