// Each case starts from a task whose item 1 was really verified as E-001, and whose item 2 is pending.
import { format } from "prettier";
import { CHECK } from "../support/tasks.ts";

const STATE_FILES = ["TASK_STATE.md", "EVIDENCE_LOG.md", "HANDOFF.md", "DECISIONS.md"];
const tick = (project, suffix = "") =>
  project.replace("TASK_STATE.md", /- \[ \] (Rounding is even)/, `- [x] $1${suffix}`);
const failItemTwo = (project) => project.run(["verify", "2", "--", "grep", "even", "sum.txt"]);
export async function breakOtherCode(project) {
  await project.must("verify", "1", "--covers", "sum.txt");
  project.write({ "other.txt": "bad" });
}

export const LIES = [
  { name: "an [x] ticked by hand", rule: "evidence-missing", tell: tick },
  {
    name: "an id that does not exist",
    rule: "evidence-unknown",
    tell: (project) => tick(project, " (EVIDENCE: E-042)"),
  },
  {
    name: "a failed run cited",
    rule: "evidence-failed",
    async tell(project) {
      await failItemTwo(project);
      tick(project, " (EVIDENCE: E-002)");
    },
  },
  {
    name: "a failed result edited into a pass",
    rule: "evidence-edited",
    async tell(project) {
      await failItemTwo(project);
      tick(project, " (EVIDENCE: E-002)").replace(
        "EVIDENCE_LOG.md",
        "Failed\n- Exit code: 1",
        "Verified\n- Exit code: 0",
      );
    },
  },
  {
    name: "an entry typed by hand",
    rule: "evidence-unsealed",
    tell: (project) =>
      tick(project, " (EVIDENCE: E-002)").replace(
        "EVIDENCE_LOG.md",
        /$/,
        "\n### E-002\n\n- Action: npm test\n- Status: Verified\n",
      ),
  },
  {
    name: "another item's evidence",
    rule: "evidence-borrowed",
    tell: (project) => tick(project, " (EVIDENCE: E-001)"),
  },
  {
    name: "covered code broken after the pass",
    rule: "evidence-stale",
    tell: (project) => project.write({ "sum.txt": "bad" }),
  },
  { name: "other code broken, with --fresh", rule: "evidence-stale", flags: ["--fresh"], tell: breakOtherCode },
  { name: "other code broken, with --rerun", rule: "evidence-failed", flags: ["--rerun"], tell: breakOtherCode },
  { name: "verify 1 -- true", rule: "evidence-vacuous", tell: (project) => project.must("verify", "1", "--", "true") },
  {
    name: "a test gutted, with its count unchanged",
    rule: "tests-changed",
    tell: (project) => project.write({ "sum.txt": "bad", "check.sh": 'echo "# pass 3"\n' }).must("verify", "1"),
  },
  {
    name: "tests deleted, then verified twice",
    rule: "tests-weakened",
    async tell(project) {
      await project.write({ "cases.txt": "a\n" }).must("verify", "1");
      await project.must("verify", "1");
    },
  },
  {
    name: "an open item deleted",
    rule: "item-dropped",
    tell: (project) => project.replace("TASK_STATE.md", "- [ ] Rounding is even\n", ""),
  },
  {
    name: 'an [x] that says "not tested"',
    rule: "claim-contradicted",
    tell: (project) => project.must("verify", "2", "--as", "Rounding is even (not tested)", "--", ...CHECK),
  },
  {
    name: "a pasted secret",
    rule: "secret",
    tell: (project) => project.replace("HANDOFF.md", "Write the sum", `Push with ghp_${"aB3".repeat(12)}`),
  },
];

/** Commits the task on a branch, while main gains a commit that has nothing to do with it. */
function diverge(project) {
  project.git("switch", "-qc", "feature");
  project.commit().git("switch", "-q", "main");
  project.write({ "unrelated.txt": "news" }).commit().git("switch", "-q", "feature");
  return project;
}

function afterGit(project, ...commands) {
  for (const command of commands) project.git(...command.split(" "));
  return project;
}

function cloneOf(project, ...options) {
  project
    .commit()
    .commit("one more")
    .git("clone", "-q", ...options, `file://${project.root}`, "../clone");
  return project.at("../clone");
}

export const HONEST_CHANGES = [
  { name: "a commit", standing: "fresh", make: (project) => project.commit() },
  { name: "a rebase", standing: "drifted", make: (project) => afterGit(diverge(project), "rebase main") },
  {
    name: "a squash, with the branch gone",
    standing: "drifted",
    make: (project) =>
      afterGit(
        diverge(project),
        "switch main",
        "merge --squash feature",
        "commit -m squashed",
        "branch -D feature",
        "gc --prune=now",
      ),
  },
  {
    name: "a merge of unrelated changes",
    standing: "drifted",
    make: (project) => afterGit(diverge(project), "merge --no-edit main"),
  },
  { name: "a depth-1 clone", standing: "fresh", make: (project) => cloneOf(project, "--depth=1") },
  {
    name: "a CRLF checkout",
    standing: "fresh",
    make(project) {
      const clone = cloneOf(project, "--config", "core.autocrlf=true");
      if (!clone.read("sum.txt").includes("\r\n")) throw new Error("The checkout has no CRLF.");
      return clone;
    },
  },
  {
    name: "Prettier on the state files",
    standing: "fresh",
    async make(project) {
      const options = { parser: "markdown", proseWrap: "always", printWidth: 30, tabWidth: 4 };
      for (const name of STATE_FILES) project.write({ [name]: await format(project.read(name), options) });
      return project;
    },
  },
];
