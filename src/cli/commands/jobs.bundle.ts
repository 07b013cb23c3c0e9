import { setTimeout as sleep } from "node:timers/promises";
import { applyJob, jobChange } from "../../backend/jobs/apply.ts";
import { waitForResult } from "../../backend/jobs/follow.ts";
import { JOB_STATUSES } from "../../backend/jobs/job.ts";
import { LOG_NAMES } from "../../backend/jobs/logs.ts";
import { checkStatus, getResult, jobLogs, listJobs, stopJob } from "../../backend/jobs/operations.ts";
import { printable } from "../../system/text.ts";
import type { Command } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { AGENT_COMMANDS } from "./jobs-agents.ts";
import { exitCodeFor, jobRun } from "./jobs-run.ts";
import { checksText, jobTable, resultText, statusText } from "./jobs-text.ts";
import { lines } from "./layout.ts";

const list = defineBackendCommand({
  name: "job list",
  options: {
    status: { value: "STATUS", choices: JOB_STATUSES, help: "Only these" },
    limit: { value: "N", number: true, help: "The newest N (default: 50, and all that are unfinished)" },
  },
  async run({ options: { status, limit }, call }) {
    const jobs = await call(listJobs, { status, limit });
    const none = status ? `No ${status} jobs.` : 'No jobs yet. Start one: agent-handoff job run "PROMPT" --agent HOST';
    return { json: jobs, text: jobs.length > 0 ? jobTable(jobs) : none };
  },
});

const status = defineBackendCommand({
  name: "job status",
  usage: "<JOB>",
  async run({ args: [jobId = ""], call }) {
    const job = await call(checkStatus, { jobId });
    return { json: job, text: statusText(job) };
  },
});

const result = defineBackendCommand({
  name: "job result",
  usage: "<JOB>",
  details: "Exits 0 if the job completed, 1 if it failed or was cancelled, and 3 if it has not ended.",
  async run({ args: [jobId = ""], call }) {
    const job = await call(getResult, { jobId });
    return { json: job, text: resultText(job), exitCode: exitCodeFor(job) };
  },
});

const wait = defineBackendCommand({
  name: "job wait",
  usage: "<JOB>",
  details:
    "Exits 0 if the job completed, 1 if it failed or was cancelled, and 3 if it waits for a person or the time is up.",
  options: { timeout: { value: "S", number: true, help: "Stop waiting after this many seconds; the job goes on" } },
  async run({ args: [jobId = ""], options: { timeout }, call }) {
    const job = await waitForResult(call, jobId, timeout === undefined ? undefined : timeout * 1000);
    return { json: job, text: resultText(job), exitCode: exitCodeFor(job) };
  },
});

const logs = defineBackendCommand({
  name: "job logs",
  usage: "<JOB>",
  options: {
    follow: { short: "f", help: "Keep printing until the job ends" },
    log: {
      value: "NAME",
      choices: LOG_NAMES,
      help: "The readable account, or the agent's own output; default: activity",
    },
  },
  async run({ args: [jobId = ""], options: { follow, log, json }, io, call }) {
    let whole = "";
    for (let offset = 0; ; ) {
      const piece = await call(jobLogs, { jobId, log, offset });
      if (json) whole += piece.text;
      else io.stdout(printable(piece.text));
      offset = piece.offset;
      if (piece.text !== "") continue;
      if (piece.finished || !follow) return { json: { ...piece, text: whole }, text: "" };
      await sleep(200);
    }
  },
});

const diff = defineBackendCommand({
  name: "job diff",
  usage: "<JOB>",
  async run({ args: [jobId = ""], options, io, call }) {
    const { patchBase64 } = await call(jobChange, { jobId });
    const patch = Buffer.from(patchBase64, "base64");
    // Into a pipe it goes byte for byte, or `git apply` could not use it.
    if (!options.json) io.stdout(io.isInteractive() ? printable(patch.toString()) : patch);
    return { json: { jobId, patch: patch.toString() }, text: "" };
  },
});

const cancel = defineBackendCommand({
  name: "job cancel",
  usage: "<JOB>",
  async run({ args: [jobId = ""], call }) {
    const outcome = await call(stopJob, { jobId });
    return { json: outcome, text: outcome.message, exitCode: outcome.status === "cancelled" ? 0 : 3 };
  },
});

const apply = defineBackendCommand({
  name: "job apply",
  usage: "<JOB>",
  details:
    "Runs the job's checks on a copy of your tree with the change merged in. If they pass, all of it is applied.",
  options: {
    force: { help: "Also for a job that failed or was cancelled, or whose checks fail now" },
    why: { value: "TEXT", help: "Why it is right that the job changed or removed tests; recorded as a waiver" },
    dir: { value: "FOLDER", help: "The working tree to change (default: where the job was started; with --url, here)" },
  },
  async run({ args: [jobId = ""], options: { force, dir, why }, call, serverUrl }) {
    // A server's path must not choose which of the client's folders is changed.
    const target = dir ?? (serverUrl && ".");
    const outcome = await applyJob(call, jobId, { folder: target, force, why });
    const { applied, accepted, folder, checks, notes, error, objections } = outcome;
    const done = applied ? `Applied ${jobId} in ${folder}.` : `${folder} already holds all that ${jobId} changed.`;
    const text = lines(
      accepted ? done : `${jobId} was not applied, and ${folder} is as it was.`,
      checksText(checks, objections),
      ...notes,
      (checks.length === 0 || objections !== undefined) && error,
    );
    return { json: outcome, text, exitCode: error === undefined ? 0 : 1 };
  },
});

export const commands: Command[] = [jobRun, list, status, result, wait, logs, diff, cancel, apply, ...AGENT_COMMANDS];
