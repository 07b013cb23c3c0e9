/**
 * Copilot's rules match a program but not its subcommand (1.0.102), and approving all of `agent-handoff` would approve
 * any command. So a plugin, written for each run, approves `ask` and the job's checks alone. If its hook fails, nothing is approved.
 */
import { join } from "node:path";
import { shellJoin } from "../../system/text.ts";
import type { Launch } from "./adapter.ts";
import { allowedPattern } from "./ask-command.ts";

const hookSource = (
  allowed: RegExp,
): string => `const { toolName, toolArgs } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
if (toolName === "bash") {
  const { command } = typeof toolArgs === "string" ? JSON.parse(toolArgs) : toolArgs;
  if (${allowed}.test(command.trim())) console.log(JSON.stringify({ permissionDecision: "allow" }));
}
`;

/** The plugin's files, by path. */
export function askPlugin(folder: string, launch: Launch): Record<string, string> {
  const script = join(folder, "approve-ask.cjs");
  const hook = { type: "command", matcher: "bash", bash: shellJoin([process.execPath, script]) };
  return {
    [join(folder, "plugin.json")]: JSON.stringify({ name: "agent-handoff-job", hooks: "hooks.json" }),
    [join(folder, "hooks.json")]: JSON.stringify({ version: 1, hooks: { preToolUse: [hook] } }),
    [script]: hookSource(allowedPattern(launch)),
  };
}
