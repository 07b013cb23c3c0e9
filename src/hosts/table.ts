// Everything that differs between hosts, as data. Adding a host is mostly adding a row, and docs/hosts.md is generated
// from it.

export const HOST_IDS = ["claude", "codex", "gemini", "opencode", "copilot", "pi", "cursor"] as const;
export type HostId = (typeof HOST_IDS)[number];

/** `user` starts with `~/` or `{home}/`, the host's own folder. `project` is relative to the project's root. */
export interface Location {
  user: string;
  project: string;
}

/**
 * `failed`: a request to the model failed. `compacted`: the host has its summary. `prompt` and `tool` deliver what
 * the event that it belongs to could not. `reply` gives the last message where `stop` does not. `todo`: the agent
 * ticks one off.
 */
export type HookEvent =
  "start" | "stop" | "todo" | "failed" | "compacting" | "compacted" | "end" | "prompt" | "tool" | "reply";

export interface Host {
  id: HostId;
  name: string;
  /** Its commands, the usual one first. */
  programs: string[];
  /** The version that `npm run test:hosts` drives. Without one, the row rests on documentation alone. */
  testedVersion?: string;
  /** Its own folder below the user's home, and the variable that moves it (to `below` that variable's value). */
  home: { folder: string; variable?: string; below?: string };
  /** Variables that hold its login or settings, which a job needs in order to start it. */
  variables: string[];
  /** The folders that it reads. With `listsEach`, it shows a skill once for every folder that has a copy. */
  skills: { own: Location; also: Partial<Location>[]; listsEach?: true };
  hooks: {
    file: Location;
    form: "grouped" | "copilot" | "cursor" | "opencode-plugin" | "pi-extension";
    /** The host's names for the events that we use. */
    events: Partial<Record<HookEvent, string>>;
    /** In the host's own unit. */
    timeout?: number;
    /** For `end`, where the host warns about a longer one. */
    endTimeout?: number;
    /** What a hook's shell expands to the project's root. Without it, hooks start there. */
    projectRoot?: string;
  };
  commands: { folder: Location; form: "markdown" | "plain" | "toml" | "skill"; prefix: "/" | "$"; taken: string[] };
  mcp: { file: Location; form: "standard" | "toml" | "opencode" | "pi" };
  /** What the user must do before the host uses what `install` wrote. */
  steps?: { hooks?: string; project?: string };
}

export const SHARED_SKILLS: Location = { user: "~/.agents/skills", project: ".agents/skills" };
const CLAUDE_SKILLS: Location = { user: "~/.claude/skills", project: ".claude/skills" };

/** The same name in the host's own folder and in its folder of a project. */
function inBoth(projectFolder: string, name: string): Location {
  return { user: `{home}/${name}`, project: `${projectFolder}/${name}` };
}

export const HOSTS: readonly Host[] = [
  {
    id: "claude",
    name: "Claude Code",
    programs: ["claude"],
    testedVersion: "2.1.358",
    home: { folder: ".claude", variable: "CLAUDE_CONFIG_DIR" },
    variables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN"],
    skills: { own: inBoth(".claude", "skills"), also: [] },
    hooks: {
      file: inBoth(".claude", "settings.json"),
      form: "grouped",
      events: {
        start: "SessionStart",
        stop: "Stop",
        todo: "TaskCompleted",
        failed: "StopFailure",
        compacting: "PreCompact",
        compacted: "PostCompact",
        end: "SessionEnd",
        prompt: "UserPromptSubmit",
      },
      timeout: 30,
      projectRoot: "$CLAUDE_PROJECT_DIR",
    },
    commands: { folder: inBoth(".claude", "commands"), form: "markdown", prefix: "/", taken: ["checkpoint", "resume"] },
    mcp: { file: { user: "~/.claude.json", project: ".mcp.json" }, form: "standard" },
  },
  {
    id: "codex",
    name: "Codex",
    programs: ["codex"],
    testedVersion: "0.177.3",
    home: { folder: ".codex", variable: "CODEX_HOME" },
    variables: ["CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"],
    skills: { own: inBoth(".codex", "skills"), also: [SHARED_SKILLS], listsEach: true },
    hooks: {
      file: inBoth(".codex", "hooks.json"),
      form: "grouped",
      events: {
        start: "SessionStart",
        stop: "Stop",
        failed: "PostModelRequest",
        compacting: "PreCompact",
        end: "SessionEnd",
        prompt: "UserPromptSubmit",
      },
      timeout: 30,
      endTimeout: 3,
      projectRoot: "$(git rev-parse --show-toplevel 2>/dev/null || pwd)",
    },
    commands: { folder: inBoth(".codex", "skills"), form: "skill", prefix: "$", taken: ["resume"] },
    mcp: { file: inBoth(".codex", "config.toml"), form: "toml" },
    steps: {
      hooks: "Start Codex, type /hooks and trust the agent-handoff hooks. Until then it skips them silently.",
      project: "Trust this project when Codex asks. Until then it ignores .codex/.",
    },
  },
  {
    id: "gemini",
    name: "Gemini CLI",
    programs: ["gemini"],
    testedVersion: "0.72.0",
    home: { folder: ".gemini", variable: "GEMINI_CLI_HOME", below: ".gemini" },
    variables: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_GEMINI_BASE_URL"],
    skills: { own: inBoth(".gemini", "skills"), also: [SHARED_SKILLS] },
    hooks: {
      file: inBoth(".gemini", "settings.json"),
      form: "grouped",
      // PreCompress fires before every request, so it tells nothing.
      events: { start: "SessionStart", stop: "AfterAgent", end: "SessionEnd" },
      timeout: 30_000,
    },
    commands: { folder: inBoth(".gemini", "commands"), form: "toml", prefix: "/", taken: ["checkpoint", "resume"] },
    mcp: { file: inBoth(".gemini", "settings.json"), form: "standard" },
    steps: { project: "Trust this folder when Gemini CLI asks. Until then it ignores .gemini/." },
  },
  {
    id: "opencode",
    name: "opencode",
    programs: ["opencode"],
    testedVersion: "1.19.5",
    home: { folder: ".config/opencode", variable: "XDG_CONFIG_HOME", below: "opencode" },
    variables: ["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"],
    skills: {
      own: inBoth(".opencode", "skills"),
      also: [SHARED_SKILLS, CLAUDE_SKILLS, { user: "~/.opencode/skills" }],
    },
    hooks: {
      file: inBoth(".opencode", "plugins/agent-handoff.js"),
      form: "opencode-plugin",
      events: {
        start: "experimental.chat.system.transform",
        stop: "session.idle",
        failed: "session.error",
        compacting: "experimental.session.compacting",
        end: "dispose",
      },
    },
    commands: { folder: inBoth(".opencode", "commands"), form: "markdown", prefix: "/", taken: ["resume"] },
    mcp: { file: { user: "{home}/opencode.json", project: "opencode.json" }, form: "opencode" },
  },
  {
    id: "copilot",
    name: "Copilot CLI",
    programs: ["copilot"],
    testedVersion: "1.0.102",
    home: { folder: ".copilot", variable: "COPILOT_HOME" },
    variables: ["COPILOT_GITHUB_TOKEN", "COPILOT_MODEL", "COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BASE_URL"],
    skills: { own: inBoth(".github", "skills"), also: [SHARED_SKILLS, { project: CLAUDE_SKILLS.project }] },
    hooks: {
      file: inBoth(".github", "hooks/agent-handoff.json"),
      form: "copilot",
      events: {
        start: "sessionStart",
        stop: "agentStop",
        failed: "errorOccurred",
        compacting: "preCompact",
        end: "sessionEnd",
        prompt: "userPromptSubmitted",
        tool: "postToolUse",
      },
      timeout: 30,
    },
    commands: { folder: inBoth(".github", "skills"), form: "skill", prefix: "/", taken: ["resume"] },
    mcp: { file: { user: "{home}/mcp-config.json", project: ".mcp.json" }, form: "standard" },
    steps: { project: "Trust this folder when Copilot CLI asks. Until then it skips the hooks and the MCP server." },
  },
  {
    id: "pi",
    name: "pi",
    programs: ["pi"],
    testedVersion: "1.10.0",
    home: { folder: ".pi/agent", variable: "PI_CODING_AGENT_DIR" },
    variables: [],
    skills: { own: inBoth(".pi", "skills"), also: [SHARED_SKILLS] },
    hooks: {
      file: inBoth(".pi", "extensions/agent-handoff.ts"),
      form: "pi-extension",
      events: {
        start: "before_agent_start",
        stop: "agent_before_settle",
        failed: "agent_before_settle",
        compacting: "session_before_compact",
        compacted: "session_compact",
        end: "session_shutdown",
      },
    },
    commands: { folder: inBoth(".pi", "prompts"), form: "markdown", prefix: "/", taken: ["resume"] },
    mcp: { file: inBoth(".pi", "mcp.json"), form: "pi" },
    steps: { project: "Approve this project when pi asks. Until then it ignores .pi/ and .agents/." },
  },
  {
    id: "cursor",
    name: "Cursor",
    programs: ["cursor-agent", "cursor"],
    home: { folder: ".cursor" },
    variables: [],
    skills: { own: inBoth(".cursor", "skills"), also: [SHARED_SKILLS, CLAUDE_SKILLS, { user: "~/.codex/skills" }] },
    hooks: {
      file: inBoth(".cursor", "hooks.json"),
      form: "cursor",
      events: {
        start: "sessionStart",
        stop: "stop",
        compacting: "preCompact",
        end: "sessionEnd",
        tool: "postToolUse",
        reply: "afterAgentResponse",
      },
    },
    commands: { folder: inBoth(".cursor", "commands"), form: "plain", prefix: "/", taken: ["resume"] },
    mcp: { file: inBoth(".cursor", "mcp.json"), form: "standard" },
  },
];

export function findHost(id: string): Host | undefined {
  return HOSTS.find((host) => host.id === id);
}
