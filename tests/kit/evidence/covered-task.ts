// For the tables of what a pass covers: the trace, the fingerprint and its judging, without the rest of `verify`.
import { readCodeIn } from "../../../src/kit/evidence/code.ts";
import { coverRun } from "../../../src/kit/evidence/cover/cover.ts";
import { shortHead } from "../../../src/kit/evidence/task-changes.ts";
import { writeCapturedEntry } from "../../../src/kit/evidence/write-entry.ts";
import { findProject } from "../../../src/kit/state/find.ts";
import { writeHeader } from "../../../src/kit/state/header.ts";
import { loadState } from "../../../src/kit/state/load.ts";
import { captureRun } from "../../../src/proof/capture.ts";
import { traceRun } from "../../../src/proof/trace/trace.ts";
import { gitProject } from "../../support/scratch.ts";
import { writtenFiles } from "../../support/tasks.ts";

/** A task in a repository that holds `files`, with one item for each command, passed after `work`. */
export async function coveredTask(files, commands, work = {}) {
  const project = typeof files.git === "function" ? files : gitProject(files);
  const checks = [commands]
    .flat()
    .map((command, index) => ({ command, id: `E-00${index + 1}`, claim: `Part ${index + 1} works` }));
  project
    .write({ ...writtenFiles(checks.map(({ id, claim }) => `- [x] ${claim} (EVIDENCE: ${id})`).join("\n")), ...work })
    .replace("TASK_STATE.md", /^/, `${writeHeader({ start: await shortHead(project.root) })}\n\n`);
  for (const check of checks) await recordPass(project, check);
  return project;
}

async function recordPass(project, { command, id, claim }) {
  const { tasks, repository } = findProject(project.root);
  const before = await readCodeIn(project.root, tasks);
  const request = { command, cwd: project.root, env: project.env };
  const { result, tests, trace } = await traceRun(request, captureRun);
  if (result.exitCode !== 0) throw new Error(`${command} exited ${result.exitCode}:\n${result.tail}`);
  const coverage = await coverRun(loadState(tasks[0]), repository, { ...request, before, trace, isPass: true });
  const entry = writeCapturedEntry(id, {
    time: "2026-01-01T00:00:00Z",
    command,
    folder: ".",
    result,
    tests,
    claims: [claim],
    globs: [],
    judgement: { failedTests: [], proofs: [{ verdict: "untried", flips: [], flipKeys: [] }], objections: [] },
    fingerprint: coverage.fingerprint([]),
  });
  project.write({ "EVIDENCE_LOG.md": `${project.read("EVIDENCE_LOG.md")}\n${entry}\n` });
}
