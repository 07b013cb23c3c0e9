// Cleans up after this process, should it be killed outright: ends the programs that it started, and removes its folders.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { resolve } from "node:path";

/**
 * Each line of its input is all that it is to clean up, and the input ends when we die. It is a shell because a second
 * Node would cost 40 ms and 40 MB. The second round takes what ignored the first, or was written meanwhile.
 */
const SCRIPT = `
while IFS=: read -r a b c; do marks=$a groups=$b folders=$c; done
[ -n "$marks$folders" ] || exit
marked() {
  for mark in $marks; do
    if [ -d /proc/self ]; then grep -lsF "$mark=" /proc/[0-9]*/environ | cut -d/ -f3
    else ps -AEww -o pid=,command= | MARKED=$mark awk 'index($0, ENVIRON["MARKED"] "=") { print $1 }'; fi
  done
}
for signal in TERM KILL; do
  kill -s $signal -- $groups $(marked)
  for name in $folders; do chmod -R u+rwX "$0/$name"; rm -rf "$0/$name"; done
  [ $signal = KILL ] || sleep 2
done`;

const watched = {
  /** Variables in the environment of processes. */
  marks: new Set<string>(),
  /** As `kill` takes them. */
  groups: new Set<string>(),
  /** Names in the temporary folder. */
  folders: new Set<string>(),
};

let watchdog: ChildProcess | undefined;

/** Gives the function that ends the watch. */
export function watch(kind: keyof typeof watched, word: string): () => void {
  watched[kind].add(word);
  tell();
  return () => {
    if (watched[kind].delete(word)) tell();
  };
}

function tell(): void {
  // Windows ends a Node process's own children with it, and the next run removes its folders.
  if (process.platform === "win32") return;
  watchdog ??= start();
  const lists = Object.values(watched).map((words) => [...words].join(" "));
  watchdog.stdin?.write(`${lists.join(":")}\n`);
}

function start(): ChildProcess {
  const child = spawn("/bin/sh", ["-c", SCRIPT, resolve(tmpdir())], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // We wait for its end, since a container with no init process would keep it as a zombie.
  const dismiss = (): void => {
    child.ref();
    child.stdin?.destroy();
  };
  const forget = (): void => {
    watchdog = undefined;
    process.off("beforeExit", dismiss);
  };
  process.once("beforeExit", dismiss);
  // Without a watchdog all still runs, and is cleaned up in every case but our own sudden death.
  child.on("error", forget).on("exit", forget).unref();
  (child.stdin as Socket | null)?.on("error", () => {}).unref();
  return child;
}
