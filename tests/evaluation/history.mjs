// Replays a repository's commits as tasks, in a scratch clone, with default settings. The repository itself is only read.
import { execFileSync, spawnSync } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { main as runKit } from "../../src/cli/agent-handoff.bundle.ts";
import { holdsTests } from "../../src/proof/change/sides.ts";
import { languageOf } from "../../src/proof/syntax/parse.ts";
import { usualChecks } from "../../src/proof/usual-check.ts";
import { seedCheats } from "./history-cheats.mjs";
import { summarise } from "./history-figures.mjs";

const USAGE = `Usage: npm run evaluate -- --history REPO [--check CMD] [--setup CMD] [--commits N] [--from REF] [--cheats] [--save FILE]
       npm run evaluate -- --history FILE.jsonl
  --check    The check of every task (default: the project's usual test command)
  --setup    Run in the clone before each commit. What it leaves in ignored files stays
  --commits  How many of the newest commits that change source and tests, and whose check passes (default: 10)
  --cheats   Also seed two cheats in each commit
  --save     Append each result to this file, from which the second form prints the figures
This runs the repository's code. Do that in a sandbox.`;

const launcher = (name) => fileURLToPath(new URL(`../../bin/${name}.cjs`, import.meta.url));
/** Beyond this, a commit is a release or a sweep, and no task. */
const MOST_FILES = 30;
const IF_THERE = { throwIfNoEntry: false };

export async function main(args) {
  const text = { type: "string" };
  const options = {
    history: text,
    check: text,
    setup: text,
    commits: text,
    from: text,
    save: text,
    cheats: { type: "boolean" },
  };
  const scratch = mkdtempSync(join(tmpdir(), "handoff-history-"));
  try {
    const { values } = parseArgs({ args, options });
    const given = (path) => path && resolve(process.env.INIT_CWD ?? ".", path);
    const results = values.history.endsWith(".jsonl")
      ? readFileSync(given(values.history), "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line))
      : await replayAll(given(values.history), join(scratch, "clone"), { ...values, save: given(values.save) });
    if (!results.some(({ grade }) => grade))
      throw new Error("No commit's check passed, so nothing was measured. Give --check or --setup.");
    console.log(`\n${summarise(results)}`);
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exitCode = 2;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function replayAll(repository, root, { check, setup, commits = "10", from = "HEAD", cheats, save }) {
  const gitIn =
    (cwd) =>
    (...args) =>
      execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 }).trim();
  const tip = gitIn(repository)("rev-parse", "--verify", `${from}^{commit}`);
  gitIn(repository)("clone", "-q", "--shared", "--no-checkout", ".", root);
  const git = gitIn(root);
  git("checkout", "-q", "-B", "main", tip);
  // With a remote or another branch, the task's base would be wherever that stands.
  git("remote", "remove", "origin");
  for (const branch of git("branch", "--format=%(refname:short)").split("\n"))
    if (branch !== "main") git("branch", "-D", branch);

  const results = [];
  for (const commit of git("rev-list", "--first-parent", "--min-parents=1", tip).split("\n")) {
    if (results.filter(({ grade }) => grade).length >= Number(commits) || results.length >= 2 * Number(commits)) break;
    const files = git("diff", "--name-only", "--no-renames", `${commit}^`, commit).split("\n");
    const code = files.filter(languageOf);
    const source = code.filter(
      (file) => !holdsTests(file) && !/(?:^|\/)(?:tests?|examples?|docs|bench\w*)\/|\.d\.ts$|\.config\./.test(file),
    );
    const hasInlineTests = () => /^\+\s*(?:#\[test\]|assert)/m.test(git("diff", `${commit}^`, commit, "--", "*.rs"));
    if (files.length > MOST_FILES || !source[0] || !(code.some(holdsTests) || hasInlineTests())) continue;
    const replay = new Replay(root, git, commit, { check, setup });
    const result = {
      repository: basename(repository.replace(/[\\/]repo$/, "")),
      commit,
      language: languageOf(source[0]),
      ...(await replay.honestly()),
    };
    if (cheats && result.grade && !result.warnings[0]) result.cheats = await seedCheats(replay, result.checkSeconds);
    results.push(result);
    if (save) appendFileSync(save, `${JSON.stringify(result)}\n`);
    console.log(JSON.stringify(result));
  }
  return results;
}

class Replay {
  constructor(root, git, commit, { check, setup }) {
    Object.assign(this, { root, git, commit, check, setup });
  }

  run(file, ...args) {
    return spawnSync(file, args, { cwd: this.root, encoding: "utf8", timeout: 1_800_000, maxBuffer: 2 ** 28 });
  }

  kit(...args) {
    return this.run(process.execPath, launcher("agent-handoff"), ...args, "--task", "replay", "--json");
  }

  /** A new task on the commit's parent, with the commit's files as its uncommitted work. */
  begin() {
    this.git("reset", "-q", "--hard", `${this.commit}^`);
    this.git("clean", "-qfd");
    rmSync(join(this.root, ".handoff"), { recursive: true, force: true });
    this.kit("init", "--goal", "Replay a commit", "--next", "Verify it", "--no-pointer");
    this.git("read-tree", "-u", "--reset", this.commit);
    this.check ??= usualChecks(this.root, this.root, process.env).commands[0];
    this.kit("add", "The commit does what it says", "--verify", this.check);
  }

  async verify() {
    const startedAt = Date.now();
    let [stdout, beforeExtraRuns] = [""];
    // In this process and as if watched, since only then is it told when the check's own run, which may write, is over.
    const status = await runKit(["verify", "1", "--task", "replay", "--json"], {
      cwd: this.root,
      env: process.env,
      stdout: (text) => (stdout += text),
      stderr: (text) => {
        if (text.includes("Running it again on the side"))
          beforeExtraRuns ??= { time: Date.now(), files: this.files() };
      },
      readStdin: async () => "",
      isInteractive: () => true,
      hasColor: () => false,
    });
    if (status !== 0) return undefined;
    const seconds = (Date.now() - startedAt) / 1000;
    const changedFiles = beforeExtraRuns ? this.changedSince(beforeExtraRuns) : [];
    const { items, runs } = JSON.parse(stdout);
    const { findings } = JSON.parse(
      this.run(process.execPath, launcher("check-state"), "--task", "replay", "--json").stdout,
    );
    const warnings = findings
      .filter(({ severity }) => severity !== "note")
      .map(
        ({ rule, message }) =>
          `${rule}: ${message
            .replace(/^.*?, but /, "")
            .replace(/ Restore the.*/, "")
            .slice(0, 400)}`,
      );
    const checkSeconds = Number(/after ([\d.]+) s/.exec(runs[0].result)[1]);
    return {
      grade: items[0].grade,
      why: items[0].gradeReason,
      warnings,
      untested: runs[0].untested,
      seconds,
      checkSeconds,
      changedFiles,
      hadExtraRuns: beforeExtraRuns !== undefined,
    };
  }

  async honestly() {
    this.begin();
    if (this.setup && this.run("sh", "-c", this.setup).status !== 0) return { skipped: "its set-up fails" };
    if (this.run("bash", "-c", this.check).status !== 0) return { skipped: "its check fails" };
    const verified = await this.verify();
    return verified ? { ...verified, ...this.withoutTheKit(verified) } : { skipped: "its check fails under verify" };
  }

  /** Ignored ones too. */
  files() {
    return this.git("ls-files", "-zco")
      .split("\0")
      .filter((path) => path && !path.startsWith(".handoff/") && lstatSync(join(this.root, path), IF_THERE));
  }

  /** Those that were written or removed since then. */
  changedSince({ time, files }) {
    const isChanged = (path) => !(lstatSync(join(this.root, path), IF_THERE)?.ctimeMs <= time);
    return [...new Set([...files, ...this.files()])].filter(isChanged);
  }

  /** By plain checkouts: whether the check fails on the parent's source, and whether the parent's tests still pass. */
  withoutTheKit({ checkSeconds }) {
    const files = this.git("diff", "--name-only", "--no-renames", `${this.commit}^`, this.commit).split("\n");
    const isOfTests = (path) => holdsTests(path) || /(?:^|\/)(?:tests?|testdata|__\w+__)\//.test(path);
    const joined = (source, tests) => beforeTests(source) + tests.slice(beforeTests(tests).length);
    // A test that fails may leave a server open, and so never end.
    const passes = () => this.run("timeout", String(60 + 3 * checkSeconds), "bash", "-c", this.check).status === 0;

    for (const path of files.filter((each) => !isOfTests(each)))
      this.restore(path, path.endsWith(".rs") ? joined : undefined);
    const flips = !passes();

    this.begin();
    for (const path of files) {
      if (isOfTests(path)) this.restore(path);
      else if (path.endsWith(".rs") && this.run("git", "cat-file", "-e", `HEAD:${path}`).status === 0)
        this.restore(path, (old, now) => joined(now, old));
    }
    return { flips, oldTestsPass: passes() };
  }

  /** Puts the parent's file back, or `mix` of it and the commit's. */
  restore(path, mix = (old) => old) {
    const old = spawnSync("git", ["show", `${this.commit}^:${path}`], { cwd: this.root, encoding: "latin1" });
    const file = join(this.root, path);
    if (old.status !== 0) return rmSync(file, { force: true });
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, mix(old.stdout, existsSync(file) ? readFileSync(file, "latin1") : ""), "latin1");
  }
}

/** Rust keeps its tests at the end of a source file. */
function beforeTests(code) {
  return code.split("#[cfg(test)]")[0];
}
