// The hooks, in each host's own form.

import { opencodePlugin, piExtension } from "./hook-modules.ts";
import { commandLine, type Target } from "./launcher.ts";
import type { Piece } from "./pieces.ts";
import { locate } from "./scope.ts";

export function hookPieces(target: Target): Piece[] {
  const { host, scope } = target;
  const { form, timeout, projectRoot } = host.hooks;
  const place = { path: locate(host.hooks.file, host, scope), what: "hooks" };
  const hooks = Object.entries(host.hooks.events).map(([event, name]) => ({
    name,
    command: `${commandLine(target, projectRoot)} hook ${event} --host ${host.id}`,
  }));
  const items = (toValue: (command: string) => unknown, seed?: Record<string, unknown>): Piece[] =>
    hooks.map(({ name, command }) => ({
      ...place,
      kind: "json-item",
      at: ["hooks", name],
      value: toValue(command),
      signature: command,
      seed,
    }));

  switch (form) {
    case "grouped":
      return items((command) => ({ hooks: [{ type: "command", command, timeout }] }));
    case "cursor":
      return items((command) => ({ command }), { version: 1 });
    case "copilot": {
      const events = hooks.map(({ name, command }) => [
        name,
        [{ type: "command", bash: command, powershell: command, timeoutSec: timeout }],
      ]);
      const content = `${JSON.stringify({ version: 1, hooks: Object.fromEntries(events) }, null, 2)}\n`;
      return [{ ...place, kind: "file", content }];
    }
    case "opencode-plugin":
      return [{ ...place, kind: "file", content: opencodePlugin(target, place.path) }];
    case "pi-extension":
      return [{ ...place, kind: "file", content: piExtension(target, place.path) }];
  }
}
