/** What the scripted model does on one turn, in words that fit every host. */

export const HOSTS = ["claude", "codex", "gemini", "opencode", "copilot", "pi"] as const;
export type Host = (typeof HOSTS)[number];

export interface Tokens {
  /** Cached tokens included. */
  input: number;
  cached: number;
  output: number;
}

export type Action =
  | { kind: "say"; text: string }
  | { kind: "shell"; command: string }
  | { kind: "write"; path: string; content: string }
  | { kind: "mcp"; server: string; tool: string; input: object }
  | { kind: "tool"; name: string; input: object }
  | { kind: "fail"; status: number; message: string }
  | { kind: "compact" };

export type Reply = Action & { tokens?: Partial<Tokens> };
export type Step = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

export interface ModelRequest {
  host: Host;
  /** Only a `turn` takes a step. `summary` is a compaction; `side` is a title, routing or quota request. */
  kind: "turn" | "summary" | "side";
  path: string;
  /** The JSON as sent. */
  body: ReturnType<typeof JSON.parse>;
  /** Every string in the request, unescaped, one after another: system prompt, tools and conversation. */
  text: string;
  /** The same for the newest message that the host added: the prompt, a tool's result or a hook's feedback. */
  latest: string;
}

export const DEFAULT_TOKENS: Tokens = { input: 100, cached: 0, output: 10 };
/** The answer once a script has run out. */
export const DEFAULT_REPLY = "Nothing more to do.";
/** The answer to a request for a compaction summary. */
export const SUMMARY = "Summary: some work was done earlier.";

export const say = (text: string): Reply => ({ kind: "say", text });
export const shell = (command: string): Reply => ({ kind: "shell", command });

/** Creates a file with the host's own edit tool. A relative path is taken from the world's project. */
export const writeFile = (path: string, content: string): Reply => ({ kind: "write", path, content });

export const callMcp = (server: string, tool: string, input: object = {}): Reply => ({
  kind: "mcp",
  server,
  tool,
  input,
});

/** Calls a tool by the host's own name for it. */
export const callTool = (name: string, input: object): Reply => ({ kind: "tool", name, input });

/** Answers with this HTTP status until the next script, since hosts retry. */
export const fail = (status: number, message = `Scripted failure ${status}`): Reply => ({
  kind: "fail",
  status,
  message,
});

/** Makes Claude Code or Codex compact before the next step, by reporting a context window that is nearly full. */
export const compact = (): Reply => ({ kind: "compact" });

export const withTokens = (reply: Reply, tokens: Partial<Tokens>): Reply => ({ ...reply, tokens });
