// Ties a child and all that it starts to this process, so that they end with it even if it is killed outright.
import type { ChildProcess } from "node:child_process";
import { uniqueToken } from "./files.ts";
import { endProcessTree } from "./process-tree.ts";
import { watch } from "./watchdog.ts";

export interface Tether {
  /** Spread these into the child's spawn options. `env` bears a mark, by which a daemon is found again. */
  options: { env: NodeJS.ProcessEnv; detached: boolean; windowsHide: true };
  hold(child: ChildProcess): void;
  /** Ends whatever still runs. Call it on every path. */
  end(): Promise<void>;
}

const MARK = "AGENT_HANDOFF_TETHER_";

export function tether(env: NodeJS.ProcessEnv): Tether {
  const mark = MARK + uniqueToken();
  const isPosix = process.platform !== "win32";
  const watches = [watch("marks", mark)];
  let held: ChildProcess | undefined;
  return {
    options: { env: { ...env, [mark]: "1" }, detached: isPosix, windowsHide: true },
    hold(child) {
      held = child;
      if (child.pid !== undefined) watches.push(watch("groups", `-${child.pid}`));
    },
    async end() {
      // On Windows a tree is found only through its living root, and a dead one's id may already be a stranger's.
      const isReachable = isPosix || (held?.exitCode === null && held.signalCode === null);
      if (held?.pid !== undefined && isReachable) await endProcessTree(held.pid, { mark });
      for (const release of watches) release();
    },
  };
}

/** For a process that is meant to outlive whoever starts it. */
export function untethered(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith(MARK)));
}
