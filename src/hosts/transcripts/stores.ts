import { AGENT_KINDS, agentKind } from "../agent-kinds.ts";
import { claudeStore } from "./readers/claude.ts";
import { codexStore } from "./readers/codex.ts";
import { copilotStore } from "./readers/copilot.ts";
import { geminiStore } from "./readers/gemini.ts";
import { opencodeStore } from "./readers/opencode.ts";
import { piStore } from "./readers/pi.ts";
import { unknownFormatStore } from "./readers/unknown-format.ts";
import type { SessionStore } from "./types.ts";

const READERS = new Map<string, SessionStore>([
  ["claude", claudeStore],
  ["codex", codexStore],
  ["gemini", geminiStore],
  ["opencode", opencodeStore],
  ["copilot", copilotStore],
  ["pi", piStore],
]);

export const HOSTS_WITH_READER: string[] = [...READERS.keys()];
/** Their sessions can be found by id, and only passed on whole. */
export const HOSTS_WITH_FOLDERS: string[] = AGENT_KINDS.flatMap(({ id, storeFolders }) => (storeFolders ? id : []));

export function hasReader(host: string): boolean {
  return READERS.has(host);
}

/** For a host whose store is unknown, this can still take a file by its path. */
export function storeOf(host: string): SessionStore {
  return READERS.get(host) ?? unknownFormatStore(host, agentKind(host).storeFolders ?? []);
}
