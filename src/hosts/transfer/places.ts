import { KitError } from "../../system/errors.ts";
import type { Layout } from "../panes/herdr-panes.ts";
import type { Handover } from "./handover.ts";
import { herdrPlace } from "./herdr-place.ts";
import type { Successor } from "./targets.ts";
import { tmuxPlace } from "./tmux-place.ts";

export interface Opened {
  /** The new pane's id. */
  pane?: string;
  /** What the user must paste into an agent that takes no first prompt. */
  paste?: string;
  /** The agent's last reply, if it ran without a terminal. */
  reply?: string;
  /** Why the agent failed, if it ran to its end here. */
  failure?: string;
}

/** Where the successor opens. None of them sends anything to the source's pane. */
export interface SuccessorPlace {
  id: "terminal" | "headless" | "tmux" | "herdr";
  /** Such as "a new tmux window". */
  label: string;
  /** Throws if this target cannot be opened here. It is asked before anything is written. */
  check?(target: Successor): void;
  open(target: Successor, handover: Handover): Promise<Opened>;
}

export function isInMultiplexer(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.HERDR_PANE_ID || (env.TMUX && env.TMUX_PANE));
}

/** One may run inside the other. tmux names itself in TERM_PROGRAM, which tells that it is the inner one. */
export function placeBeside(layout: Layout, env: NodeJS.ProcessEnv): SuccessorPlace {
  const tmuxPane = env.TMUX ? env.TMUX_PANE : undefined;
  if (env.HERDR_PANE_ID && !(tmuxPane && env.TERM_PROGRAM === "tmux"))
    return herdrPlace(layout, env.HERDR_PANE_ID, env);
  if (tmuxPane) return tmuxPlace(layout, tmuxPane, env);
  throw new KitError("usage", `--${layout} works only inside tmux or Herdr. Leave it out to use this terminal.`);
}
