/** For each host: how it is pointed at the scripted model and kept quiet, and how it is run headless. */
import type { Host } from "./steps.ts";

const KEY = "dummy-key";
/** For the hosts that need their models declared: the default, and one to choose instead. */
const MODELS = ["scripted", "other"];
const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

interface HostSetup {
  env(url: string): Record<string, string>;
  /** By path from the home folder. */
  files(url: string): Record<string, string>;
  /** The prompt goes on stdin. */
  headless: string[];
  /** Approves edits, commands and MCP tools in advance. */
  allow: string[];
  resume(id: string): string[];
  sessionId: RegExp;
}

export const HOST_SETUP: Record<Host, HostSetup> = {
  claude: {
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_MAX_RETRIES: "0",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_ERROR_REPORTING: "1",
    }),
    files: () => ({ ".claude/settings.json": json({}) }),
    headless: ["-p", "--output-format", "stream-json", "--verbose"],
    allow: ["--permission-mode", "acceptEdits", "--allowedTools", "Bash,Skill,Read"],
    resume: (id) => ["--resume", id],
    sessionId: /"session_id":"([^"]+)"/,
  },
  codex: {
    env: () => ({}),
    files: (url) => ({
      ".codex/config.toml": `model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
request_max_retries = 0
stream_max_retries = 0
`,
    }),
    headless: ["exec", "--json"],
    allow: ["-s", "workspace-write"],
    resume: (id) => ["resume", id, "-"],
    sessionId: /"thread_id":"([^"]+)"/,
  },
  gemini: {
    env: (url) => ({ GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url }),
    files: () => ({
      ".gemini/settings.json": json({
        security: { auth: { selectedType: "gemini-api-key" } },
        model: { name: "gemini-2.5-pro" },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, maxAttempts: 1 },
      }),
    }),
    headless: ["-o", "stream-json"],
    allow: ["--approval-mode", "yolo"],
    resume: (id) => ["-r", id],
    sessionId: /"session_id":"([^"]+)"/,
  },
  opencode: {
    env: () => ({ OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_MODELS_FETCH: "1" }),
    files: (baseURL) => ({
      ".config/opencode/opencode.json": json({
        $schema: "https://opencode.ai/config.json",
        model: "mock/scripted",
        enabled_providers: ["mock"],
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${baseURL}/v1`, apiKey: KEY },
            models: Object.fromEntries(MODELS.map((id) => [id, { limit: { context: 1_000_000, output: 8000 } }])),
          },
        },
      }),
    }),
    headless: ["run", "--format", "json"],
    allow: ["--auto"],
    resume: (id) => ["-s", id],
    sessionId: /"sessionID":"([^"]+)"/,
  },
  copilot: {
    env: (url) => ({
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: "scripted",
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
    }),
    files: () => ({ ".copilot/settings.json": json({}) }),
    headless: ["--output-format", "json"],
    allow: ["--allow-all-tools", "--allow-all-paths"],
    resume: (id) => [`--resume=${id}`],
    sessionId: /"type":"result".*"sessionId":"([^"]+)"/,
  },
  pi: {
    env: () => ({ PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1", PI_TELEMETRY: "0" }),
    files: (url) => ({
      ".pi/agent/models.json": json({
        providers: {
          mock: {
            baseUrl: `${url}/v1`,
            api: "openai-completions",
            apiKey: KEY,
            models: MODELS.map((id) => ({ id, contextWindow: 1_000_000 })),
          },
        },
      }),
      ".pi/agent/settings.json": json({ defaultProvider: "mock", defaultModel: "scripted", retry: { enabled: false } }),
    }),
    headless: ["-p", "--mode", "json"],
    allow: [],
    resume: (id) => ["--session", id],
    sessionId: /"type":"session".*?"id":"([^"]+)"/,
  },
};
