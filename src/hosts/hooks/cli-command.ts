import { launcherPath } from "../../system/package.ts";
import { shellQuote } from "../../system/text.ts";

/** How an agent runs the copy that this hook came from. It need not be on the PATH. */
export function cliCommand(): string {
  const node = process.env.AGENT_HANDOFF_NODE_OFF_PATH ? shellQuote(process.execPath) : "node";
  return `${node} ${shellQuote(launcherPath("agent-handoff"))}`;
}
