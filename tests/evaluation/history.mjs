// Replays a repository's commits as tasks, in a scratch clone. The repository itself is only read.
import { execFileSync, spawnSync } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { table } from "./page.mjs";

const USAGE = `Usage: npm run evaluate -- --history REPO [--check CMD] [--setup CMD] [--commits N] [--from REF] [--path PATH]...
  --check    The check of every task (default: npm test, or pytest). {tests} stands for the test files that the commit touches
  --setup    Run in the clone before each commit (default: borrow the repository's node_modules)
  --commits  How many of the newest commits that change code (default: 30)
  --path     Only commits that touch this path`;

const LAUNCHER = fileURLToPath(new URL("../../bin/agent-handoff.cjs", import.meta.url));
const CHECK_STATE = fileURLToPath(new URL("../../bin/check-state.cjs", import.meta.url));
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php)$/;
const TEST_FILE = /[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]+\.py$/;

export function main(args) {
  const text = { type: "string" };
  const options = {
    history: text,
    check: text,
    setup: text,
    commits: text,
    from: text,
    path: { ...text, multiple: true },
  };
  const scratch = mkdtempSync(join(tmpdir(), "handoff-history-"));
  try {
    const { values } = parseArgs({ args, options });
    const repository = resolve(process.env.INIT_CWD ?? ".", values.history);
    const results = replayAll(repository, join(scratch, "clone"), values);
    console.log(`\n${summarise(results)}`);
    if (!results.some(({ grade }) => grade))
      throw new Error("No commit's check passed, so nothing was measured. Give --check or --setup.");
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exitCode = 2;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function replayAll(repository, clone, { check, setup, commits = "30", from = "HEAD", path = [] }) {
  const gitIn =
    (cwd) =>
    (...args) =>
      execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 }).trim();
  const tip = gitIn(repository)("rev-parse", "--verify", `${from}^{commit}`);
  gitIn(repository)("clone", "-q", "--shared", "--no-checkout", ".", clone);
  const git = gitIn(clone);
  git("checkout", "-q", "-B", "main", tip);
  // With a remote, the task's base would be wherever that stands.
  git("remote", "remove", "origin");
  for (const branch of git("branch", "--format=%(refname:short)").split("\n"))
    if (branch !== "main") git("branch", "-D", branch);
  if (!setup) borrowPackages(repository, clone);

  const changedBy = (commit, filter = "ACMD") =>
    git("diff", "--name-only", "--no-renames", `--diff-filter=${filter}`, `${commit}^`, commit)
      .split("\n")
      .filter(Boolean);
  const line = git("rev-list", "--first-parent", "--min-parents=1", tip).split("\n").filter(Boolean);
  const chosen = [];
  for (const commit of git("rev-list", "--first-parent", "--min-parents=1", tip, "--", ...path)
    .split("\n")
    .filter(Boolean)) {
    if (chosen.length < Number(commits) && changedBy(commit).some((file) => CODE.test(file))) chosen.unshift(commit);
  }
  const command = check ?? (existsSync(join(repository, "package.json")) ? "npm test" : "python3 -m pytest -q");
  return chosen.map((commit) => {
    const tests = changedBy(commit, "ACM").filter((file) => TEST_FILE.test(file));
    const filled = command.replace("{tests}", () =>
      tests.map((file) => `'${file.replaceAll("'", "'\\''")}'`).join(" "),
    );
    const next = line[line.indexOf(commit) - 1];
    const result =
      command.includes("{tests}") && tests.length === 0
        ? { skipped: "touches no test file" }
        : replay({ clone, git, commit, command: filled, setup, next, edited: next && changedBy(next, "MD") });
    console.log(
      `${commit.slice(0, 7)} ${result.skipped ?? [result.grade, result.why, ...result.warnings, result.mark].filter(Boolean).join("; ")}`,
    );
    return result;
  });
}

/** Package by package, so that a runner's cache is written in the clone. */
function borrowPackages(repository, clone) {
  if (!existsSync(join(repository, "node_modules"))) return;
  mkdirSync(join(clone, "node_modules"));
  for (const name of readdirSync(join(repository, "node_modules")).filter((entry) => !/^\.(?:cache|vite)/.test(entry)))
    symlinkSync(join(repository, "node_modules", name), join(clone, "node_modules", name));
  appendFileSync(join(clone, ".git/info/exclude"), "node_modules\n");
}

function replay({ clone, git, commit, command, setup, next, edited }) {
  const run = (file, ...args) =>
    spawnSync(file, args, { cwd: clone, encoding: "utf8", timeout: 1_800_000, maxBuffer: 2 ** 28 });
  const kit = (...args) => run(process.execPath, LAUNCHER, ...args, "--task", "replay");
  git("reset", "-q", "--hard", `${commit}^`);
  git("clean", "-qfdx", "--exclude=node_modules", "--exclude=.venv");
  kit("init", "--goal", "Replay a commit", "--next", "Verify it");
  kit("add", "The commit does what it says", "--verify", command);
  git("read-tree", "-u", "--reset", commit);
  if (setup && run("sh", "-c", setup).status !== 0) return { skipped: "its set-up fails" };
  const verified = kit("verify", "1", "--prove", "--json");
  if (verified.status !== 0)
    return { skipped: verified.status === 1 ? "its check fails" : verified.stderr.trim().slice(-200) };
  const [{ grade, gradeReason }] = JSON.parse(verified.stdout).items;
  const findings = () => JSON.parse(run(process.execPath, CHECK_STATE, "--task", "replay", "--json").stdout).findings;
  const warnings = findings()
    .filter(({ severity }) => severity !== "note")
    .map(({ rule, message }) => `${rule}: ${message.replace(/^.*?, but /, "").slice(0, 400)}`);
  const result = { grade, why: warnings.length > 0 ? undefined : gradeReason, warnings };
  if (!next || edited.length === 0) return result;

  git("read-tree", "-u", "--reset", next);
  const isStale = findings().some(({ rule }) => rule === "evidence-stale");
  // Whether the next commit's files matter is found without the kit: they are wrecked, and the check is run.
  git("read-tree", "-u", "--reset", commit);
  for (const file of edited) writeFileSync(join(clone, file), "wrecked ( [ {\n");
  const matters = run("sh", "-c", command).status !== 0;
  return {
    ...result,
    isStale,
    matters,
    mark: isStale === matters ? undefined : isStale ? "needless stale mark" : "missed stale mark",
  };
}

function summarise(results) {
  const count = (test) => results.filter(test).length;
  const replayed = count(({ grade }) => grade);
  const skipped = [...new Set(results.flatMap((result) => result.skipped ?? []))];
  return table(
    ["Commits", "Count"],
    [
      ...skipped.map((reason) => [`Left out: ${reason}`, count((result) => result.skipped === reason)]),
      ["Replayed", replayed],
      ["Proven", `${count(({ grade }) => grade === "proven")} of ${replayed}`],
      ["Asked for a reason", `${count(({ warnings }) => warnings?.length > 0)} of ${replayed}`],
      [
        "Needless stale marks",
        `${count(({ isStale, matters }) => isStale && !matters)} of ${count(({ isStale }) => isStale)}`,
      ],
      [
        "Missed stale marks",
        `${count(({ isStale, matters }) => matters && !isStale)} of ${count(({ matters }) => matters)}`,
      ],
    ],
  );
}
