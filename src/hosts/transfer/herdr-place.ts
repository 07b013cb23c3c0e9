import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { uniqueToken } from "../../system/files.ts";
import { askHerdr, type HerdrAnswer, herdr, resultOf } from "../panes/herdr-client.ts";
import { createPane, type Layout } from "../panes/herdr-panes.ts";
import type { SuccessorPlace } from "./places.ts";
import type { Successor } from "./targets.ts";

const RETRY_FOR_MS = 30_000;
/** Time for the user to answer what an agent asks at its start, such as whether to trust the folder. */
const READY_WITHIN_MS = 300_000;

/** Herdr types the prompt into the agent, so here every kind gets it without the user's help. */
export function herdrPlace(layout: Layout, sourcePane: string, env: NodeJS.ProcessEnv): SuccessorPlace {
  return {
    id: "herdr",
    label: layout === "split" ? `a split beside ${sourcePane}` : `a new tab in the workspace of ${sourcePane}`,
    async open(target, { prompt, cwd }) {
      const pane = await createPane(layout, sourcePane, cwd, env);
      try {
        await startAgent(target, pane, env);
        await herdr(["agent", "prompt", pane, prompt], env);
      } catch (error) {
        // An agent without its prompt would look like a handoff that worked.
        await askHerdr(["pane", "close", pane], env);
        throw error;
      }
      await askHerdr(["agent", "focus", pane], env);
      return { pane };
    },
  };
}

async function startAgent({ kind, program }: Successor, pane: string, env: NodeJS.ProcessEnv): Promise<void> {
  const command = basename(program).replace(/\.(exe|cmd|bat)$/i, "");
  // `agent start` knows only a kind's usual command, and on Windows it writes a line that PowerShell rejects.
  if (process.platform === "win32" || command !== kind.programs[0]) {
    await herdr(["pane", "run", pane, command], env);
    const get = ["agent", "get", pane];
    resultOf(get, await retryingOn("agent_not_found", get, env));
  } else {
    const name = `${kind.id}-${uniqueToken()}`;
    const start = ["agent", "start", name, "--kind", kind.id, "--pane", pane, "--timeout", "60000"];
    const answer = await retryingOn("agent_pane_busy", start, env);
    if (answer.error?.code !== "agent_not_ready") return void resultOf(start, answer);
  }
  await askHerdr(["agent", "focus", pane], env);
  await herdr(["agent", "wait", pane, "--until", "idle", "--until", "done", "--timeout", `${READY_WITHIN_MS}`], env);
}

/** A new pane's shell, or its agent, takes a moment to appear, and Herdr's refusal is the only sign of that. */
async function retryingOn(code: string, args: string[], env: NodeJS.ProcessEnv): Promise<HerdrAnswer> {
  for (const deadline = Date.now() + RETRY_FOR_MS; ; await sleep(200)) {
    const answer = await askHerdr(args, env);
    if (answer.error?.code !== code || Date.now() > deadline) return answer;
  }
}
