import { field, itemsAt, readFields, textOfFile } from "../fields.ts";
import type { Host } from "../table.ts";
import { type InstallScope, locate, realPath } from "./scope.ts";
import { tryParseToml } from "./toml-pieces.ts";

/** Whether each of our hooks has a trust entry. Codex alone can tell whether an entry's hash is still right. */
export function areHooksTrusted(codex: Host, scope: InstallScope): boolean {
  const file = locate(codex.hooks.file, codex, scope);
  const config = locate(codex.mcp.file, codex, { env: scope.env });
  // A file that cannot be read is reported where it is edited.
  const states = field(tryParseToml(textOfFile(config)), "hooks.state");
  const settings = readFields(file);
  return Object.entries(codex.hooks.events).every(([event, name]) => {
    const groups = itemsAt(settings, `hooks.${name}`);
    const index = groups.findIndex((group) => JSON.stringify(group).includes(` hook ${event} --host `));
    const key = `${name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase()}:${index}:0`;
    return [file, realPath(file)].some((path) => field(states, [`${path}:${key}`, "trusted_hash"]));
  });
}
