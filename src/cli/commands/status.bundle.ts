import { listChangeSets, showChangeSet } from "../../backend/changesets/operations.ts";
import { isFinished, isOfRun } from "../../backend/jobs/job.ts";
import { type Overview, projectStatus } from "../../backend/status/overview.ts";
import { formatSummary } from "../../kit/check/format-text.ts";
import { oneLine } from "../../system/text.ts";
import type { Command } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { changeSetTable, changeSetText } from "./changesets-text.ts";
import { jobTable } from "./jobs-text.ts";
import { lines, paragraphs } from "./layout.ts";

/** Together they fill about one screen. */
const MOST = { needs: 5, lines: 6, jobs: 4, changeSets: 3 };

const status = defineBackendCommand({
  name: "status",
  usage: "[ID]",
  details: "ID is a ChangeSet's. --json alone lists the ChangeSets; --all --json gives everything.",
  options: { all: { help: "Cut no list or line short" } },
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

function overviewText({ needsPerson, tasks, runs, morning, jobs, changeSets }: Overview, all: boolean): string {
  const some = <Row>(rows: Row[], most: number, render: (shown: Row[]) => string): string | false => {
    const shown = all ? rows : rows.slice(0, most);
    const more = rows.length - shown.length;
    return rows.length > 0 && lines(render(shown), more > 0 && `and ${more} more: agent-handoff status --all`);
  };
  const short = (line: string, most = 110): string => oneLine(line, all ? undefined : most);
  const needs = some(needsPerson, MOST.needs, (shown) =>
    lines(
      "Needs you:",
      ...shown.map(({ task, summary, command, retry }) =>
        lines(
          // What a person is to accept, they must see whole.
          `- ${tasks.length > 1 && task ? `[${task}] ` : ""}${retry ? oneLine(summary) : short(summary, 320)}`,
          `    ${retry ? "accept: " : ""}${command}`,
          retry && `    refuse and retry: ${retry}`,
        ),
      ),
    ),
  );
  const taskParts = tasks.map((task) => {
    const run = runs.find(({ task: name }) => name === task.name);
    const open =
      run?.items.filter(({ state }) => ["working", "applying", "asking", "limited", "skipped"].includes(state)) ?? [];
    const sections = morning.filter(({ task: name }) => name === task.name);
    return lines(
      `Task${tasks.length > 1 ? ` ${task.name}` : ""}: ${short(task.goal ?? "")}`,
      formatSummary(task),
      run && `Run: ${run.runId} is ${run.status}${open.map(({ number, state }) => `; ${number} ${state}`).join("")}.`,
      ...sections.map(({ title, lines: [first = "", ...rest] }) =>
        rest.length === 0
          ? `${title}: ${short(first)}`
          : some([first, ...rest], MOST.lines, (shown) =>
              lines(`${title}:`, ...shown.map((line) => `  ${short(line)}`)),
            ),
      ),
    );
  });
  // A run's jobs have been told of as its items.
  const others = jobs.filter((job) => all || !isOfRun(job));
  const unfinishedFirst = others.toSorted((a, b) => Number(isFinished(a)) - Number(isFinished(b)));
  return paragraphs(
    needs || "Nothing needs you.",
    ...(tasks.length > 0 ? taskParts : ['No task here. Start one: agent-handoff init --goal "TEXT"']),
    some(unfinishedFirst, MOST.jobs, jobTable),
    some(changeSets, MOST.changeSets, changeSetTable),
  );
}

export const commands: Command[] = [status];
