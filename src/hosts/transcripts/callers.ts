import type { Session } from "./types.ts";

/** What each host sets in the shell that it gives its agent. Two of them name no session. */
const CALLER_VARIABLES: Record<string, { session: string[]; marker?: string }> = {
  claude: { session: ["CLAUDE_CODE_SESSION_ID"] },
  codex: { session: ["CODEX_THREAD_ID", "CODEX_SESSION_ID"] },
  gemini: { session: [], marker: "GEMINI_CLI" },
  opencode: { session: [], marker: "OPENCODE" },
  copilot: { session: ["COPILOT_AGENT_SESSION_ID"] },
  pi: { session: ["PI_SESSION_FILE", "PI_SESSION_ID"], marker: "PI_CODING_AGENT" },
};

/** An agent whose shell runs this command. */
export interface CallingAgent {
  host: string;
  session?: string;
}

/** One agent may have started another, whose shell then sees the variables of both. */
export function callersIn(env: NodeJS.ProcessEnv): CallingAgent[] {
  return Object.entries(CALLER_VARIABLES).flatMap(([host, { session: names, marker }]) => {
    const session = names.map((name) => env[name]).find(Boolean);
    return session || (marker && env[marker]) ? { host, session } : [];
  });
}

/** A test for sessions that come newest first. A caller that does not name its session has the newest one of its host. */
export function callerTest(callers: CallingAgent[]): (session: Session) => boolean {
  const unnamed = new Set(callers.flatMap(({ host, session }) => (session ? [] : host)));
  return ({ host, id, path }) =>
    callers.some(({ session }) => session === id || session === path) || unnamed.delete(host);
}
