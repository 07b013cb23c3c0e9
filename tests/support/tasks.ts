import { Document } from "../../src/kit/markdown/document.ts";
import { taskIn } from "../../src/kit/state/find.ts";
import { readState } from "../../src/kit/state/load.ts";
import { copiesOf } from "./copies.ts";
import { gitProject, plainProject } from "./scratch.ts";

/** Reads texts as a task's files, with no disk involved. */
export function stateOf(texts) {
  const task = taskIn("/project", { name: undefined, root: "/project", archived: false });
  const documents = Object.fromEntries(Object.entries(texts).map(([kind, text]) => [kind, new Document(kind, text)]));
  return readState(task, documents);
}

/** Four sound hand-written files, with `progress` as the items and `files` in place of any of them. */
export function writtenFiles(progress = "- [ ] Read CSV", files = {}) {
  return {
    "TASK_STATE.md": `# Task State\n\n## Goal\n\nImport statements.\n\n## Progress\n\n${progress}\n`,
    "HANDOFF.md": "# Handoff\n\n## Immediate Next Step\n\nWrite the parser.\n",
    "EVIDENCE_LOG.md": "# Evidence Log\n",
    "DECISIONS.md": "# Decisions\n",
    ...files,
  };
}

export function writtenTask(progress, files) {
  return plainProject(writtenFiles(progress, files));
}

/** A check that starts quickly, and passes while `sum.txt` and `other.txt` both say "good". */
export const CHECK = ["sh", "check.sh"];

/** A repository whose task has changed `sum.txt` and has two pending items. */
export const startedTask = copiesOf(async () => {
  const project = gitProject({
    "check.sh": 'grep -q good sum.txt && grep -q good other.txt && echo "# pass $(wc -l < cases.txt)"\n',
    "cases.txt": "a\nb\nc\n",
    "sum.txt": "not yet\n",
    "other.txt": "good\n",
  });
  await project.must("init", "--goal", "Add up totals", "--next", "Write the sum");
  await project.must("add", "Sums are right");
  await project.must("add", "Rounding is even");
  return project.write({ "sum.txt": "good\n" });
});

/** The same, with item 1 verified as E-001. */
export const verifiedTask = copiesOf(async () => {
  const project = await startedTask();
  await project.must("verify", "1", "--", ...CHECK);
  return project;
});

/** The rule ids of the errors and warnings, in order. */
export async function rulesOf(project, ...args) {
  const { json } = await project.check(["--json", ...args]);
  return json.findings.filter(({ severity }) => severity !== "note").map(({ rule }) => rule);
}
