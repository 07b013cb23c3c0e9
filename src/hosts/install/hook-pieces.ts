// The hooks, in each host's own form.
import { join } from "node:path";
import { userStateFolder } from "../locations.ts";
import type { HookEvent, Host } from "../table.ts";
import { opencodePlugin, piExtension } from "./hook-modules.ts";
import { commandLine, type Installation, nodeFinderLine, windowsCommandLine } from "./launcher.ts";
import type { Piece } from "./pieces.ts";
import { locate } from "./scope.ts";

export const NODE_NOTE = "path of Node";

/** How a shell starts `agent-handoff`, and `bin/find-node.sh` for when that fails. Windows has no such fallback. */
interface Starters {
  direct: string;
  nodeFinder?: string | undefined;
  /** In place of both, for Codex's `commandWindows`. */
  onWindows?: string | undefined;
}

/** What a host that runs commands wants listed under each event's name. */
export function hookEntries(
  { id, hooks: { form, events, timeout, endTimeout } }: Host,
  { direct, nodeFinder, onWindows }: Starters,
): { name: string; command: string; entry: unknown }[] {
  return (Object.entries(events) as [HookEvent, string][]).map(([event, name]) => {
    const words = `hook ${event} --host ${id}`;
    const plain = `${direct} ${words}`;
    // A hook always exits 0, so the second half runs only if Node could not be started.
    const command = nodeFinder ? `${plain} || ${nodeFinder} ${words}` : plain;
    if (form === "cursor") return { name, command, entry: { command } };
    if (form === "copilot") {
      return { name, command, entry: { type: "command", bash: command, powershell: plain, timeoutSec: timeout } };
    }
    const hook = {
      type: "command",
      command,
      ...(onWindows && { commandWindows: `${onWindows} ${words}` }),
      timeout: (event === "end" && endTimeout) || timeout,
    };
    return { name, command, entry: { hooks: [hook] } };
  });
}

export function hookPieces(target: Installation): Piece[] {
  const { project, env } = target.scope;
  if (project || process.platform === "win32") return settingsPieces(target);
  // For bin/find-node.sh. In the hook's command, this path would void Codex's trust at each upgrade of Node.
  const path = join(userStateFolder(env), "node.txt");
  return [...settingsPieces(target), { kind: "file", what: NODE_NOTE, path, content: `${process.execPath}\n` }];
}

function settingsPieces(target: Installation): Piece[] {
  const { host, scope } = target;
  const { form, projectRoot } = host.hooks;
  const place = { path: locate(host.hooks.file, host, scope), what: "hooks" };
  if (form === "opencode-plugin") return [{ ...place, kind: "file", content: opencodePlugin(target, place.path) }];
  if (form === "pi-extension") return [{ ...place, kind: "file", content: piExtension(target, place.path) }];
  const starters = {
    direct: commandLine(target, projectRoot),
    nodeFinder: nodeFinderLine(target, projectRoot),
    onWindows: projectRoot?.startsWith("$(") ? windowsCommandLine(target) : undefined,
  };
  const entries = hookEntries(host, starters);
  if (form === "copilot") {
    const hooks = Object.fromEntries(entries.map(({ name, entry }) => [name, [entry]]));
    return [{ ...place, kind: "file", content: `${JSON.stringify({ version: 1, hooks }, null, 2)}\n` }];
  }
  return entries.map(({ name, command, entry }) => ({
    ...place,
    kind: "json-item",
    at: ["hooks", name],
    value: entry,
    signature: command,
    seed: form === "cursor" ? { version: 1 } : undefined,
  }));
}
