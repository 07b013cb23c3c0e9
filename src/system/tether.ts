// Ties a child and all that it starts to this process, so that they end with it even if it is killed outright.
import { type ChildProcess, spawn } from "node:child_process";
import { uniqueToken } from "./files.ts";
import { endProcessTree } from "./process-tree.ts";

export interface Tether {
  /** Spread these into the child's spawn options. `env` bears a mark, by which a daemon is found again. */
  options: { env: NodeJS.ProcessEnv; detached: boolean; windowsHide: true };
  hold(child: ChildProcess): void;
  /** Ends whatever still runs. Call it on every path. */
  end(): Promise<void>;
}

const MARK = "AGENT_HANDOFF_TETHER_";

/** Its input ends when we die. It is a shell because a second Node would cost each check 40 ms and 40 MB. */
const WATCHDOG = `
read -r group; read -r _
marked() {
  if [ -d /proc/self ]; then grep -lsF "$MARKED=" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -AEww -o pid=,command= | awk 'index($0, ENVIRON["MARKED"] "=") { print $1 }'; fi
}
kill -s TERM -- \${group:+-$group} $(marked); sleep 2; kill -s KILL -- \${group:+-$group} $(marked)`;

export function tether(env: NodeJS.ProcessEnv): Tether {
  const mark = MARK + uniqueToken();
  const isPosix = process.platform !== "win32";
  // Windows ends a Node process's own children with it.
  const watchdog = isPosix ? startWatchdog(mark) : undefined;
  let held: ChildProcess | undefined;
  return {
    options: { env: { ...env, [mark]: "1" }, detached: isPosix, windowsHide: true },
    hold(child) {
      held = child;
      if (child.pid !== undefined) watchdog?.stdin?.write(`${child.pid}\n`);
    },
    async end() {
      // On Windows a tree is found only through its living root, and a dead one's id may already be a stranger's.
      const isReachable = isPosix || (held?.exitCode === null && held.signalCode === null);
      if (held?.pid !== undefined && isReachable) await endProcessTree(held.pid, { mark });
      if (watchdog?.pid !== undefined) watchdog.kill("SIGKILL");
    },
  };
}

function startWatchdog(mark: string): ChildProcess {
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}`, MARKED: mark };
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG], {
    cwd: "/",
    env,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without a watchdog the child still runs, and is ended in every case but our own sudden death.
  watchdog.on("error", () => {}).stdin?.on("error", () => {});
  return watchdog;
}

/** For a process that is meant to outlive whoever starts it. */
export function untethered(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith(MARK)));
}
