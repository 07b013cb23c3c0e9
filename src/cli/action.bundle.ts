// The GitHub Action: turns its inputs into flags, fetches the history that they need, and runs check-state.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { workflowCommand } from "../kit/check/format-ci.ts";
import { exitCodeOf, KitError, toKitError } from "../system/errors.ts";
import { isShallow, runGit, tryGit } from "../system/git.ts";
import { findRepository } from "../system/repository.ts";
import { oneLine } from "../system/text.ts";
import { type Io, processIo } from "./frame/io.ts";

/** Inputs that are check-state's flags of the same name. */
const SWITCHES = ["strict", "allow-missing", "prove", "unconfined", "rerun", "require-done", "require-proof"];

export async function main(_argv: string[], io: Io = processIo()): Promise<number> {
  try {
    const input = (name: string): string => io.env[`INPUT_${name.toUpperCase().replace("-", "_")}`]?.trim() ?? "";
    const flags = SWITCHES.filter((name) => isOn(name, input(name))).map((name) => `--${name}`);
    const path = resolve(io.cwd, input("path"));
    const base = await fetchBase(checkoutOf(path, io.env), input("base"), flags.includes("--prove"), io.env);
    const checkState = await import("./check-state.bundle.ts");
    return await checkState.main([path, "--format=github", ...flags, ...(base ? [`--base=${base}`] : [])], io);
  } catch (thrown) {
    const error = toKitError(thrown);
    io.stdout(`${workflowCommand("error", { title: "check-state" }, error.message)}\n`);
    return exitCodeOf(error);
  }
}

/** A misspelt value must not switch a gate off. */
function isOn(name: string, value: string): boolean {
  if (/^(true|false|)$/i.test(value)) return value.toLowerCase() === "true";
  throw new KitError("usage", `The input ${name} must be true or false, not "${oneLine(value, 40)}".`);
}

/** Both refusals would otherwise be a pass, with the pull request's files never read. */
function checkoutOf(path: string, env: NodeJS.ProcessEnv): string {
  if (env.GITHUB_EVENT_NAME === "pull_request_target") {
    throw new KitError(
      "usage",
      "pull_request_target checks out the base, and would give your secrets to a fork's checks. " +
        "Use `on: pull_request`; this action needs no token.",
    );
  }
  const repository = existsSync(path) && findRepository(path);
  if (repository) return repository.root;
  throw new KitError(
    "not_found",
    `There is no git checkout at ${path}. Put actions/checkout first, and check the input path.`,
  );
}

/** Returns what to compare with. A push has no base, so every task is then checked in full. */
async function fetchBase(
  root: string,
  given: string,
  needsHistory: boolean,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  const commitOf = (ref: string): Promise<string | undefined> =>
    tryGit(root, ["rev-parse", "--quiet", "--verify", "--end-of-options", `${ref}^{commit}`]);
  const head = await commitOf("HEAD");
  // GitHub's own merge commit has the base as its first parent, however far the branch has moved since.
  const isMerge = !given && head === env.GITHUB_SHA && /^refs\/pull\/\d+\/merge$/.test(env.GITHUB_REF ?? "");
  const base = isMerge ? "HEAD^1" : given || baseOfEvent(env);
  const lacksHistory = await isShallow(root);
  const isMissing = base !== undefined && !(await commitOf(base));
  if (isMerge && !needsHistory) {
    if (isMissing) await fetch(root, ["--depth=2", "origin", `${head}`]);
  } else if (isMissing || (lacksHistory && (base || needsHistory))) {
    await fetch(root, [...(lacksHistory ? ["--unshallow"] : []), "origin", "+refs/heads/*:refs/remotes/origin/*"]);
  }
  // A checkout has no local branches but its own.
  return given && !(await commitOf(given)) && (await commitOf(`origin/${given}`)) ? `origin/${given}` : base;
}

function baseOfEvent({ GITHUB_BASE_REF, GITHUB_EVENT_NAME, GITHUB_EVENT_PATH }: NodeJS.ProcessEnv): string | undefined {
  if (GITHUB_BASE_REF) return `origin/${GITHUB_BASE_REF}`;
  if (GITHUB_EVENT_NAME !== "merge_group" || !GITHUB_EVENT_PATH) return undefined;
  return JSON.parse(readFileSync(GITHUB_EVENT_PATH, "utf8")).merge_group.base_sha;
}

async function fetch(root: string, args: string[]): Promise<void> {
  const env = { GIT_TERMINAL_PROMPT: "0" };
  const { exitCode, stderr } = await runGit(root, ["fetch", "--quiet", "--no-recurse-submodules", ...args], { env });
  if (exitCode === 0) return;
  const advice = "Give actions/checkout `fetch-depth: 0`, or let it keep its credentials.";
  throw new KitError("unavailable", `Cannot fetch the base (${oneLine(stderr, 200)}). ${advice}`);
}
