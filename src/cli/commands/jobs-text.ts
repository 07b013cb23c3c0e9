import type { CriterionResult, JobObjection } from "../../backend/jobs/job.ts";
import type { ResultView, StatusView } from "../../backend/jobs/views.ts";
import { columns } from "../../system/columns.ts";
import { firstFew, listSome, oneLine } from "../../system/text.ts";
import { lines, paragraphs } from "./layout.ts";

const MOST_FILES = 50;

export function jobTable(jobs: StatusView[]): string {
  const rows = jobs.map((job) => [job.jobId, agentOf(job), stateOf(job), durationOf(job), oneLine(job.title, 50)]);
  return columns([["Job", "Agent", "Status", "Time", "Prompt"], ...rows], "");
}

export function statusText(job: StatusView): string {
  return lines(
    [job.jobId, agentOf(job), stateOf(job), durationOf(job)].join("  ").trimEnd(),
    job.error,
    job.heldUp,
    job.waitingOn && `A person has to answer first: agent-handoff answer ${job.waitingOn}`,
  );
}

export function resultText(result: ResultView): string {
  const { filesChanged = [], checks = [], notes = [], artifacts = [] } = result;
  const files = firstFew(filesChanged, MOST_FILES).map((path) => `  ${oneLine(path)}`);
  return paragraphs(
    lines(statusText(result), !result.waitingOn && !result.heldUp && result.message),
    result.output?.trim(),
    ...artifacts
      .filter(({ text, files }) => files || text !== result.output)
      .map(({ name, text, files = [] }) => lines(name, text, ...files)),
    result.filesChanged && lines(result.diffSummary || "No files changed", ...files),
    checksText(checks, result.objections),
    lines(...notes, usageOf(result), nextStepOf(result)),
  );
}

function nextStepOf({ jobId, status, needsApply }: ResultView): string | undefined {
  if (!needsApply) return undefined;
  if (status === "completed") return `Next: agent-handoff job apply ${jobId}`;
  return `Its unfinished work is not in your files. To read it: agent-handoff job diff ${jobId}`;
}

export function checksText(checks: CriterionResult[], objections: JobObjection[] = []): string {
  return lines(
    ...checks.map(({ passed, required, command, output, grade, flips = [] }) =>
      lines(
        `${passed ? "passed" : "FAILED"}${required ? "" : " (optional)"}: ${oneLine(command)}`,
        grade === "proven" && `  proven: ${flips.length > 0 ? listSome(flips) : "it"} failed without the change`,
        !passed && output.trimEnd().replace(/^(?=.)/gm, "  "),
      ),
    ),
    ...objections.map(({ message }) => `NOT VERIFIED, ${message}`),
  );
}

function agentOf({ agent, agentUrl, transport }: StatusView): string {
  return `${agent ?? oneLine(agentUrl ?? "", 40)}${transport === "pool" ? " (pool)" : ""}`;
}

function stateOf({ status, waitingOn, heldUp, verification }: StatusView): string {
  if (waitingOn || heldUp) return "waiting";
  if (status !== "completed") return status;
  return `completed, ${verification === "failed" ? "checks failed" : verification}`;
}

function durationOf({ durationMs }: StatusView): string {
  if (!durationMs) return "";
  const seconds = durationMs / 1000;
  return seconds < 60 ? `${seconds.toFixed(1)}s` : `${Math.floor(seconds / 60)}m${Math.floor(seconds % 60)}s`;
}

function usageOf({ inputTokens, outputTokens, estimatedCostUsd: cost }: ResultView): string | undefined {
  if (inputTokens === undefined) return undefined;
  return `Tokens: ${inputTokens} in, ${outputTokens} out${cost === undefined ? "" : `; about $${cost.toFixed(4)}`}`;
}
