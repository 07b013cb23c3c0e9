import { KitError } from "../../system/errors.ts";
import { isInside } from "../../system/files.ts";
import { ADAPTERS } from "./adapters.ts";
import type { HeadlessHost, LaunchPlan, LaunchRequest } from "./types.ts";

/** What hosts set for their own children. An agent that inherited these would pass for the one that started it. */
export const PARENT_SESSION_VARIABLES: ReadonlySet<string> = new Set([
  "CLAUDECODE",
  "CLAUDE_CODE_CHILD_SESSION",
  "CLAUDE_CODE_ENTRYPOINT",
  "CLAUDE_CODE_SESSION_ID",
  "CLAUDE_PROJECT_DIR",
  "CODEX_SESSION_ID",
  "CODEX_THREAD_ID",
  "COPILOT_AGENT_SESSION_ID",
  "COPILOT_CLI",
  "GEMINI_CLI",
  "OPENCODE",
  "OPENCODE_PID",
  "PI_CODING_AGENT",
  "PI_SESSION_FILE",
  "PI_SESSION_ID",
]);

export function withoutParentSession(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(
    ([name, value]) => value !== undefined && !PARENT_SESSION_VARIABLES.has(name),
  );
  return Object.fromEntries(kept);
}

/** Hosts take a leading `/` or `!` for a command of their own, and may then never call the model. */
function asPlainText(prompt: string): string {
  return /^\s*[/!]/.test(prompt) ? `Task:\n${prompt}` : prompt;
}

function checkPrompt(host: HeadlessHost, prompt: string): void {
  if (!prompt.trim()) throw new KitError("invalid_input", "The prompt is empty. Say what the agent should do.");
  const limit = ADAPTERS[host].promptLimit;
  if (!limit) return;
  const size = limit.unit === "bytes" ? Buffer.byteLength(prompt) : prompt.length;
  if (size <= limit.size) return;
  throw new KitError(
    "limit_exceeded",
    `The prompt has ${size} ${limit.unit}, and ${host} takes ${limit.size}. Put the bulk in a file and name it in the prompt.`,
  );
}

function checkNames(host: HeadlessHost, { model, resume }: LaunchRequest): void {
  if (model !== undefined && !/^[^-\s\p{Cc}][^\p{Cc}]*$/u.test(model)) {
    throw new KitError(
      "invalid_input",
      `${JSON.stringify(model)} is not a model name. Give one that ${host} knows, or leave it out.`,
    );
  }
  if (resume !== undefined && !ADAPTERS[host].sessionIdPattern.test(resume)) {
    throw new KitError(
      "invalid_input",
      `${JSON.stringify(resume)} is not a ${host} session id. Give the whole id of an earlier run.`,
    );
  }
}

/** How to run a host on one prompt. The prompt goes on stdin, where its size and quoting cannot matter. */
export function planLaunch(host: HeadlessHost, request: LaunchRequest): LaunchPlan {
  const stdin = asPlainText(request.prompt);
  checkPrompt(host, stdin);
  checkNames(host, request);
  const writable = (request.writable ?? []).filter((folder) => !isInside(request.cwd, folder));
  const plan = ADAPTERS[host].plan({ ...request, writable, rights: request.rights ?? "edit" });
  // opencode works in the folder that PWD names, whatever its real one is.
  const env = withoutParentSession({ ...request.env, PWD: request.cwd, ...plan.env });
  return { files: {}, sessionId: request.resume, ...plan, command: host, stdin, env };
}
