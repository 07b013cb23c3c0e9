import { listChangeSets, showChangeSet } from "../../backend/changesets/operations.ts";
import { isFinished } from "../../backend/jobs/job.ts";
import { type Overview, projectStatus } from "../../backend/status/overview.ts";
import { formatSummary } from "../../kit/check/format-text.ts";
import { oneLine } from "../../system/text.ts";
import type { Command } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { changeSetTable, changeSetText } from "./changesets-text.ts";
import { jobTable } from "./jobs-text.ts";
import { lines } from "./layout.ts";
import { runLine } from "./run-text.ts";

/** Together they fill about one screen. */
const MOST = { needs: 5, jobs: 4, changeSets: 3 };

const status = defineBackendCommand({
  name: "status",
  usage: "[ID]",
  details: "ID is a ChangeSet's. --json alone lists the ChangeSets; --all --json gives everything.",
  options: { all: { help: "Cut no list short" } },
  async run({ args: [id], options: { all, json }, call }) {
    if (id !== undefined) {
      const changeSet = await call(showChangeSet, { id });
      return { json: changeSet, text: changeSetText(changeSet) };
    }
    if (json && !all) return { json: await call(listChangeSets, {}), text: "" };
    const overview = await call(projectStatus, {});
    return { json: overview, text: overviewText(overview, all) };
  },
});

function overviewText({ needsPerson, tasks, runs, jobs, changeSets }: Overview, all: boolean): string {
  const section = <Row>(rows: Row[], most: number, render: (shown: Row[]) => string): string | false => {
    const shown = all ? rows : rows.slice(0, most);
    const more = rows.length - shown.length;
    return rows.length > 0 && lines(render(shown), more > 0 && `and ${more} more: agent-handoff status --all`);
  };
  const needs = section(needsPerson, MOST.needs, (shown) =>
    lines(
      "Needs you:",
      ...shown.flatMap(({ summary, command }) => [`- ${oneLine(summary, all ? 2000 : 230)}`, `    ${command}`]),
    ),
  );
  const taskLines = tasks.map((task) => {
    const run = runs.find(({ task: name }) => name === task.name);
    const title = `Task${tasks.length > 1 ? ` ${task.name}` : ""}: ${oneLine(task.goal ?? "", 100)}`;
    return lines(title, formatSummary(task), run && `Run: ${runLine(run)}`);
  });
  const unfinishedFirst = jobs.toSorted((a, b) => Number(isFinished(a)) - Number(isFinished(b)));
  return [
    needs || "Nothing needs you.",
    lines(...taskLines) || 'No task here. Start one: agent-handoff init --goal "TEXT"',
    section(unfinishedFirst, MOST.jobs, jobTable),
    section(changeSets, MOST.changeSets, changeSetTable),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export const commands: Command[] = [status];
