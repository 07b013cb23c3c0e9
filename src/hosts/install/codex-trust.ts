// Codex skips a hook silently until the user trusts it. That step is the user's, so we only look.
import { existsSync, readFileSync } from "node:fs";
import { getNodeValue } from "jsonc-parser";
import { field } from "../fields.ts";
import type { Host } from "../table.ts";
import { nodeAt, parseJson } from "./json-text.ts";
import { locate, realPath, type Scope } from "./scope.ts";
import { parseToml } from "./toml-pieces.ts";

/** Whether each of our hooks has a trust entry. Codex alone can tell whether an entry's hash is still right. */
export function areHooksTrusted(codex: Host, scope: Scope): boolean {
  const file = locate(codex.hooks.file, codex, scope);
  const config = locate(codex.mcp.file, codex, { env: scope.env });
  if (!existsSync(file) || !existsSync(config)) return false;
  try {
    const states = field(parseToml(readFileSync(config, "utf8")), "hooks.state");
    const root = parseJson(readFileSync(file, "utf8"));
    return Object.entries(codex.hooks.events).every(([event, name]) => {
      const groups = nodeAt(root, ["hooks", name])?.children ?? [];
      const index = groups.findIndex((group) => JSON.stringify(getNodeValue(group)).includes(` hook ${event} --host `));
      const key = `${name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase()}:${index}:0`;
      return [file, realPath(file)].some((path) => field(states, [`${path}:${key}`, "trusted_hash"]));
    });
  } catch {
    // A file that cannot be read is reported where it is edited.
    return false;
  }
}
