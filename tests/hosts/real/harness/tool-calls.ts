/** Turns a host-neutral action into a call of the host's own tool. */
import { resolve } from "node:path";
import type { Action, Host } from "./steps.ts";

/** A string input is the free-form kind, which only Codex has. */
export interface ToolCall {
  name: string;
  input: object | string;
}

interface HostTools {
  shell(command: string): ToolCall;
  write(path: string, content: string): ToolCall;
  mcp(server: string, tool: string, input: object): ToolCall;
}

/** Codex's default models have a single tool, which runs JavaScript that calls the others. */
const codexScript = (tool: string, input: object | string): ToolCall => ({
  name: "exec",
  input: `// @exec: {"yield_time_ms": 240000}\ntext(await tools.${tool}(${JSON.stringify(input)}));`,
});

/** Codex hands back a command that is still running after 30 s at most, so keep collecting until it has ended. */
const codexShell = (cmd: string): ToolCall => ({
  name: "exec",
  input: `// @exec: {"yield_time_ms": 240000}
let run = await tools.exec_command(${JSON.stringify({ cmd, yield_time_ms: 30_000 })});
text(run.output);
while (run.session_id) text((run = await tools.write_stdin({ session_id: run.session_id, chars: "" })).output);
text("exit code " + run.exit_code);`,
});

function addFilePatch(path: string, content: string): string {
  const lines = content.replace(/\n$/, "").split("\n");
  return ["*** Begin Patch", `*** Add File: ${path}`, ...lines.map((line) => `+${line}`), "*** End Patch"].join("\n");
}

const description = "Scripted command";

const TOOLS: Record<Host, HostTools> = {
  claude: {
    shell: (command) => ({ name: "Bash", input: { command } }),
    write: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
    mcp: (server, tool, input) => ({ name: `mcp__${server}__${tool}`, input }),
  },
  codex: {
    shell: codexShell,
    write: (path, content) => codexScript("apply_patch", addFilePatch(path, content)),
    mcp: (server, tool, input) => codexScript(`mcp__${server}__${tool}`.replaceAll("-", "_"), input),
  },
  gemini: {
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    mcp: (server, tool, input) => ({ name: `mcp_${server}_${tool}`, input }),
  },
  opencode: {
    shell: (command) => ({ name: "bash", input: { command, description } }),
    write: (filePath, content) => ({ name: "write", input: { filePath, content } }),
    mcp: (server, tool, input) => ({ name: `${server}_${tool}`, input }),
  },
  copilot: {
    shell: (command) => ({ name: "bash", input: { command, description, initial_wait: 240 } }),
    write: (path, file_text) => ({ name: "create", input: { path, file_text } }),
    mcp: (server, tool, input) => ({ name: `${server}-${tool}`, input }),
  },
  pi: {
    shell: (command) => ({ name: "bash", input: { command } }),
    write: (path, content) => ({ name: "write", input: { path, content } }),
    mcp: (server, tool, input) => ({ name: `mcp__${server}__${tool}`.replaceAll("-", "_"), input }),
  },
};

export function toolCallFor(host: Host, action: Exclude<Action, { kind: "say" | "fail" }>, project: string): ToolCall {
  const tools = TOOLS[host];
  switch (action.kind) {
    case "shell":
      return tools.shell(action.command);
    case "compact":
      return tools.shell("pwd");
    case "write":
      return tools.write(resolve(project, action.path), action.content);
    case "mcp":
      return tools.mcp(action.server, action.tool, action.input);
    case "tool":
      return action;
  }
}
