import { expect } from "vitest";
import { jobProject } from "../../support/jobs.ts";
import { filesOf, projectFiles } from "./feature.mjs";
import { parse, totals } from "./ledger.mjs";

export const NEXT = "Write totalsByMonth in src/totals.js";
export const DO_NOT = "Change the columns of the statement";
export const DEAD_END = "Floats lose a cent in long sums";

/**
 * Where every case starts: a committed Node project with item 1 verified, and item 2 pending with its test written.
 * `scripts` are for the stand-ins for Claude Code and Codex.
 */
export async function ledgerTask(...scripts) {
  const world = jobProject(projectFiles("ledger", "Monthly reports."), ...scripts);
  const { project } = world;
  await project.must("init", "--goal", "Turn a bank statement into a monthly report");
  project.write({ ...filesOf(parse), [totals.testFile]: totals.test });
  for (const item of [parse, totals]) await project.must("add", item.claim, "--verify", item.command);
  await project.must("verify", "1");
  await project.must("checkpoint", "--next", NEXT, "--do-not", DO_NOT, "--dead-end", DEAD_END);
  return { ...world, project: asProcesses(project.commit("Parse statements")) };
}

/** From here on each command is a process of its own, so nothing but the files carries over between them. */
export function asProcesses(project) {
  project.run = (args, options) => project.spawn("agent-handoff", args, options);
  project.check = (args = [], options = {}) => project.spawn("check-state", args, options);
  return project;
}

export function freshClone(project) {
  project.commit().git("clone", "-q", "--depth=1", `file://${project.root}`, "../clone");
  return asProcesses(project.at("../clone"));
}

export const writeTotals = (project) => project.write(filesOf(totals));
export const briefOf = async (project) => (await project.must("resume")).stdout;

/** Each item's marker in order, such as "x~". */
export const markersOf = (project) =>
  [...project.read("TASK_STATE.md").matchAll(/^- \[(.)\]/gm)].map(([, marker]) => marker).join("");

export async function expectStrictPass(project) {
  const { code, stdout } = await project.check(["--strict"]);
  expect(code, stdout).toBe(0);
}

export function expectAll(text, ...pieces) {
  for (const piece of pieces) expect(text).toContain(piece);
}
