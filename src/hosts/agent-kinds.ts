// Every agent that a session can be handed to: the hosts of the table, and the further kinds that Herdr knows.
import { KitError } from "../system/errors.ts";
import { closestWord, oneLine } from "../system/text.ts";
import { HOSTS, type HostId } from "./table.ts";

export interface AgentKind {
  /** As Herdr spells it. */
  id: string;
  name: string;
  /** Its commands, the usual one first. */
  programs: string[];
  /** The words before a first prompt that leave it interactive. Absent if it is not known to take one. */
  promptArgs?: string[];
  /** For a kind without a reader: the folders below the user's home that are searched for a session's id. */
  storeFolders?: string[];
}

const HOST_DETAILS: Record<HostId, Partial<AgentKind>> = {
  claude: { promptArgs: [] },
  codex: { promptArgs: [] },
  gemini: { promptArgs: ["-i"] },
  opencode: { promptArgs: ["--prompt"] },
  copilot: { promptArgs: ["-i"] },
  pi: { promptArgs: [] },
  // Plain `cursor` is the editor.
  cursor: { programs: ["cursor-agent"], promptArgs: [], storeFolders: [".cursor"] },
};

export const AGENT_KINDS: readonly AgentKind[] = [
  ...HOSTS.map(({ id, name, programs }) => ({ id, name, programs, ...HOST_DETAILS[id] })),
  {
    id: "agy",
    name: "Antigravity CLI",
    programs: ["agy", "antigravity-cli", "antigravity"],
    promptArgs: ["--prompt-interactive"],
    storeFolders: [".gemini/antigravity-cli/brain", ".antigravity/sessions"],
  },
  { id: "amp", name: "Amp", programs: ["amp"] },
  { id: "cline", name: "Cline", programs: ["cline"], storeFolders: [".cline/data/sessions"] },
  { id: "devin", name: "Devin CLI", programs: ["devin"], storeFolders: [".devin"] },
  { id: "droid", name: "Droid", programs: ["droid"], promptArgs: [], storeFolders: [".factory"] },
  { id: "grok", name: "Grok", programs: ["grok", "grok-build"], storeFolders: [".grok/sessions"] },
  { id: "hermes", name: "Hermes Agent", programs: ["hermes", "hermes-agent"], storeFolders: [".hermes/sessions"] },
  { id: "kilo", name: "Kilo Code CLI", programs: ["kilo"], promptArgs: ["--prompt"], storeFolders: [".config/kilo"] },
  { id: "kimi", name: "Kimi Code CLI", programs: ["kimi"], storeFolders: [".kimi-code"] },
  { id: "kiro", name: "Kiro CLI", programs: ["kiro-cli", "kiro"] },
  { id: "maki", name: "Maki", programs: ["maki"] },
  { id: "mastracode", name: "MastraCode", programs: ["mastracode"], storeFolders: [".mastracode", ".mastra"] },
  { id: "omp", name: "OMP", programs: ["omp"], promptArgs: [], storeFolders: [".omp/agent/sessions"] },
  { id: "qodercli", name: "Qoder CLI", programs: ["qodercli", "qoder"], storeFolders: [".qoder"] },
  { id: "qwen", name: "Qwen Code", programs: ["qwen"], promptArgs: ["-i"] },
];

export function agentKind(id: string): AgentKind {
  const kind = AGENT_KINDS.find((candidate) => candidate.id === id);
  if (kind) return kind;
  const ids = AGENT_KINDS.map((candidate) => candidate.id);
  const suggestion = closestWord(id, ids);
  const advice = suggestion ? `Did you mean "${suggestion}"?` : `Use one of: ${ids.join(", ")}.`;
  throw new KitError("usage", `"${oneLine(id, 40)}" is not a known agent. ${advice}`);
}
