/** pi has no permissions of its own, so a small extension, written for each run, supplies them. */
import type { Launch } from "./adapter.ts";
import { ASK_COMMAND, allowedPattern } from "./ask-command.ts";

/** Starts every refusal, so that the reader can tell one from an ordinary failure. */
export const REFUSAL_PREFIX = "Not allowed in this job:";

export function guardSource({ rights, cwd, writable, commands: allowed, isReviewer }: Launch): string {
  const commands = rights === "edit" ? allowedPattern({ commands: allowed, isReviewer }).source : "";
  return `import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";

const folders = ${JSON.stringify([cwd, ...writable])};
const commands = new RegExp(${JSON.stringify(commands)});
const refuse = (why) => ({ block: true, reason: ${JSON.stringify(REFUSAL_PREFIX)} + " " + why });
const real = (path) =>
  existsSync(path) ? realpathSync(path) : dirname(path) === path ? path : join(real(dirname(path)), basename(path));

function isWritable(path) {
  // pi gives these beginnings a meaning of its own.
  if (/^(~|@|file:)/.test(path)) return false;
  const file = real(resolve(folders[0], path));
  return folders.some((folder) => file.startsWith(join(real(folder), sep)));
}

export default function (pi) {
  pi.on("tool_call", ({ toolName, input }) => {
    if (["bash", "powershell"].includes(toolName) && !commands.test(input.command.trim())) {
      return refuse(${JSON.stringify(`you may run only: ${[...allowed, `${ASK_COMMAND} 'SUMMARY' < FILE`].join("; or ")}`)});
    }
    if (["write", "edit"].includes(toolName) && !isWritable(input.path)) {
      return refuse("give a plain path inside " + folders.join(" or "));
    }
  });
}
`;
}
