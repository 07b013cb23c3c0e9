import { Console } from "node:console";
import { Writable } from "node:stream";
import { findWorkflow, listWorkflows, WORKFLOWS_FOLDER } from "../../backend/workflows/find.ts";
import { loadWorkflow } from "../../backend/workflows/load.ts";
import { type RunResult, runWorkflow } from "../../backend/workflows/run.ts";
import { parseJson } from "../../hosts/fields.ts";
import { HEADLESS_HOSTS } from "../../hosts/launch/types.ts";
import { columns } from "../../system/columns.ts";
import { KitError } from "../../system/errors.ts";
import { relativePath } from "../../system/files.ts";
import { catchingInterrupts } from "../../system/run-command.ts";
import { oneLine, plural, printable, shellQuote } from "../../system/text.ts";
import type { Command } from "../frame/command.ts";
import type { Io } from "../frame/io.ts";
import { defineBackendCommand } from "./backend-command.ts";

/** No more may wait in the local queue. */
const MOST_CONCURRENCY = 50;

const run = defineBackendCommand({
  name: "workflow run",
  usage: "<FILE> [RUN]",
  details: `A bare name stands for ${WORKFLOWS_FOLDER}/NAME.js. The result goes to stdout, and progress to stderr.`,
  options: {
    agent: { value: "HOST", choices: HEADLESS_HOSTS, help: "The agent for calls that name none" },
    arg: { value: "KEY=VALUE", many: true, help: "A value in `args`: JSON if it parses, else text" },
    budget: { value: "TOKENS", number: true, help: "Start no call once this many tokens are used" },
    "max-retries": { value: "N", number: true, help: "Attempts for each call, in all (default: 3)" },
    concurrency: { value: "N", number: true, help: "Calls that may run at once (default: 4)" },
    timeout: { value: "S", number: true, help: "Seconds for an attempt with no timeoutMs (default: 300)" },
    resume: { help: "Continue RUN, or else the file's latest run, without repeating finished calls" },
    "dry-run": { help: "Load the file and check its export; start nothing" },
  },
  async run({ args: [given = "", runId], options, io, call }) {
    if (runId !== undefined && !options.resume) {
      throw new KitError("usage", `Unexpected argument "${oneLine(runId, 40)}". A run's id goes with --resume.`);
    }
    const settings = {
      agent: options.agent,
      args: Object.fromEntries(options.arg.map(argumentOf)),
      budget: wholeNumber("budget", options.budget),
      maxRetries: wholeNumber("max-retries", options["max-retries"]),
      concurrency: wholeNumber("concurrency", options.concurrency, MOST_CONCURRENCY),
      timeoutMs: options.timeout === undefined ? undefined : Math.max(1, Math.round(options.timeout * 1000)),
    };
    const file = findWorkflow(io.cwd, given);
    return withConsoleOnStderr(io, async () => {
      const workflow = await loadWorkflow(file);
      if (options["dry-run"]) {
        const text = `${relativePath(io.cwd, file)} loads and exports a workflow. Nothing was started.`;
        return { json: { valid: true, file, args: settings.args }, text };
      }
      const ended = await catchingInterrupts((signal) =>
        runWorkflow({
          env: io.env,
          file,
          workflow,
          settings,
          call,
          signal,
          resume: runId ?? options.resume,
          report: (line) => options.json || io.stderr(`${printable(line)}\n`),
          resumeCommand: (id) => `agent-handoff workflow run ${shellQuote(given)} --resume ${id}`,
        }),
      );
      const text = typeof ended.result === "string" ? ended.result : JSON.stringify(ended.result, null, 2);
      return { json: ended, text: ended.result === null ? "" : text, remarks: options.json ? [] : summaryOf(ended) };
    });
  },
});

const list = defineBackendCommand({
  name: "workflow list",
  details: "These are your own files, with or without --url.",
  async run({ io }) {
    const workflows = listWorkflows(io.cwd);
    const rows = workflows.map(({ name, path }) => [oneLine(name), oneLine(relativePath(io.cwd, path))]);
    return { json: workflows, text: columns(rows, "") || `No workflows yet. Put one in ${WORKFLOWS_FOLDER}/NAME.js.` };
  },
});

export const commands: Command[] = [run, list];

function argumentOf(given: string): [string, unknown] {
  const [, key, text = ""] = /^([^=]+)=(.*)$/s.exec(given) ?? [];
  if (key === undefined) throw new KitError("usage", `--arg takes KEY=VALUE, not "${oneLine(given, 40)}".`);
  if (["__proto__", "constructor", "prototype"].includes(key)) {
    throw new KitError("usage", `--arg cannot set "${key}", which JavaScript reserves. Pick another key.`);
  }
  const value = parseJson(text);
  // A long id, or a commit such as 12e4567, would lose its digits as a number.
  const isTooLong = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return [key, value === undefined || isTooLong ? text : value];
}

function wholeNumber(option: string, value: number | undefined, most = Number.MAX_SAFE_INTEGER): number | undefined {
  if (value === undefined || (Number.isInteger(value) && value >= 1 && value <= most)) return value;
  throw new KitError("usage", `--${option} takes a whole number from 1${value > most ? ` to ${most}` : ""}.`);
}

function summaryOf({ runId, agentCalls, tokensUsed }: RunResult): string[] {
  const reused = agentCalls.filter((call) => call.reused).length;
  const calls = `${plural(agentCalls.length, "call")}${reused > 0 ? ` (${reused} reused)` : ""}`;
  const about = agentCalls.some((call) => call.tokensEstimated) ? "about " : "";
  return [
    `[run] ${runId} completed: ${calls}, ${about}${plural(tokensUsed, "token")}`,
    ...agentCalls
      .filter((call) => call.needsApply)
      .map(({ jobIds }) => `Next: agent-handoff job apply ${jobIds.at(-1)}`),
  ];
}

/** Keeps a workflow's `console.log` out of the result. */
async function withConsoleOnStderr<Result>(io: Io, work: () => Promise<Result>): Promise<Result> {
  const usual = globalThis.console;
  const write = (chunk: Buffer, _encoding: string, done: () => void): void => {
    io.stderr(chunk);
    done();
  };
  globalThis.console = new Console(new Writable({ write }));
  try {
    return await work();
  } finally {
    globalThis.console = usual;
  }
}
