import { KitError } from "../../system/errors.ts";
import { isInside } from "../../system/files.ts";
import { ADAPTERS } from "./adapters.ts";
import { withParts } from "./ask-command.ts";
import type { HeadlessHost, LaunchPlan, LaunchRequest } from "./types.ts";

/** What hosts set for their own children. An agent that inherited these would pass for the one that started it. */
export const PARENT_SESSION_VARIABLES: ReadonlySet<string> = new Set([
  ...["AI_AGENT", "CLAUDECODE", "OPENCODE", "OPENCODE_PID"],
  ...named("CLAUDE", "EFFORT ENV_FILE PID PROJECT_DIR"),
  ...named("CLAUDE_CODE", "CHILD_NOTES_DIR CHILD_SESSION ENTRYPOINT EXECPATH MESSAGING_SOCKET MESSAGING_TOKEN"),
  ...named("CLAUDE_CODE", "PERSONS_COREDUMP_FILTER SESSION_ATTENDED SESSION_ID SSE_PORT STARTER_READS_FOLDER_SETTINGS"),
  ...named("CODEX", "CI SESSION_ID THREAD_ID TOOL_CALL_ID VERSION"),
  ...named("COPILOT", "AGENT_SESSION_ID CLI CLI_BINARY_VERSION CLI_RESOLVED_DIST_DIR LOADER_PID"),
  ...named("GEMINI", "CLI CLI_IN_SHELL CLI_NO_RELAUNCH SESSION_ID"),
  ...named("PI", "CODING_AGENT MODEL PROVIDER REASONING_LEVEL SESSION_FILE SESSION_ID"),
]);
/** Families that grow with each release. */
const PARENT_SESSION_PREFIX = /^CLAUDE_CODE_(MESSAGING|CHILD|SESSION)_/;

function named(prefix: string, names: string): string[] {
  return names.split(" ").map((name) => `${prefix}_${name}`);
}

export function withoutParentSession(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(
    ([name, value]) => value !== undefined && !PARENT_SESSION_VARIABLES.has(name) && !PARENT_SESSION_PREFIX.test(name),
  );
  return Object.fromEntries(kept);
}

/** In Codex's sandbox, from which no agent can reach its model. */
export function isOffline(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.CODEX_SANDBOX_NETWORK_DISABLED);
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
  const plan = ADAPTERS[host].plan({
    ...request,
    writable,
    commands: withParts(request.commands ?? []),
    rights: request.rights ?? "edit",
  });
  // opencode works in the folder that PWD names, whatever its real one is.
  const env = withoutParentSession({ ...request.env, PWD: request.cwd, ...plan.env });
  return { files: {}, sessionId: request.resume, ...plan, stdin, env };
}
