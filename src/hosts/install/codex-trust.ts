import { field, itemsAt, readFields, textOfFile } from "../fields.ts";
import type { Host } from "../table.ts";
import { locate, realPath, type Scope } from "./scope.ts";
import { parseToml } from "./toml-pieces.ts";

/** Whether each of our hooks has a trust entry. Codex alone can tell whether an entry's hash is still right. */
export function areHooksTrusted(codex: Host, scope: Scope): boolean {
  const file = locate(codex.hooks.file, codex, scope);
  const config = locate(codex.mcp.file, codex, { env: scope.env });
  try {
    const states = field(parseToml(textOfFile(config)), "hooks.state");
    return Object.entries(codex.hooks.events).every(([event, name]) => {
      const groups = itemsAt(readFields(file), `hooks.${name}`);
      const index = groups.findIndex((group) => JSON.stringify(group).includes(` hook ${event} --host `));
      const key = `${name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase()}:${index}:0`;
      return [file, realPath(file)].some((path) => field(states, [`${path}:${key}`, "trusted_hash"]));
    });
  } catch {
    // A file that cannot be read is reported where it is edited.
    return false;
  }
}
