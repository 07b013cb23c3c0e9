import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { shellJoin, shellQuote } from "../../system/text.ts";
import { PARENT_SESSION_VARIABLES } from "../launch/plan.ts";
import type { Layout } from "../panes/herdr-panes.ts";
import { runTool } from "../panes/run-tool.ts";
import type { SuccessorPlace } from "./places.ts";
import { planStart, type Start } from "./targets.ts";

export function tmuxPlace(layout: Layout, sourcePane: string, env: NodeJS.ProcessEnv): SuccessorPlace {
  const tmux = async (...args: string[]): Promise<string> => {
    const { ok, stdout, stderr } = await runTool("tmux", args, env);
    if (ok) return stdout;
    throw new KitError("unavailable", `\`tmux ${args[0]}\` failed: ${stderr}. Fix that, or leave out --${layout}.`);
  };
  return {
    id: "tmux",
    label: layout === "split" ? "a split beside this pane" : "a new tmux window",
    async open(target, handover) {
      const window = await tmux("display-message", "-p", "-t", sourcePane, "#{window_id}");
      const where = layout === "split" ? ["split-window", "-h", "-t", sourcePane] : ["new-window", "-a", "-t", window];
      const start = planStart(target, handover);
      // tmux refuses a command of over 16 KB, so the prompt travels in a private script that deletes itself.
      const script = join(mkdtempSync(join(env.TMPDIR || tmpdir(), "agent-handoff-")), "start.sh");
      try {
        writeFileSync(script, startScript(script, target.program, start, handover.cwd, env), { mode: 0o600 });
        return { pane: await tmux(...where, "-P", "-F", "#{pane_id}", "/bin/sh", script), paste: start.paste };
      } catch (error) {
        rmSync(dirname(script), { recursive: true, force: true });
        throw error;
      }
    },
  };
}

/** If the agent fails, the pane stays until the user has read why. */
function startScript(script: string, program: string, start: Start, cwd: string, env: NodeJS.ProcessEnv): string {
  const wait = (message: string): string => `{ printf '%s\\n' ${shellQuote(message)}; read -r _; }`;
  return [
    `rm -r ${shellQuote(dirname(script))}`,
    `unset ${[...PARENT_SESSION_VARIABLES].join(" ")}`,
    `export PATH=${shellQuote(env.PATH ?? "")}`,
    "trap : INT",
    start.paste ? wait(`Copy this line, press Enter, and paste it into the agent:\n${start.paste}`) : "",
    `cd ${shellQuote(cwd)} && ${shellJoin([program, ...start.args])} ||`,
    `  ${wait("The agent ended with an error. Press Enter to close this pane.")}\n`,
  ].join("\n");
}
