import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { KitError } from "../../../system/errors.ts";
import { findProgram } from "../../../system/find-program.ts";
import { fieldsOf, listOf } from "../../fields.ts";
import type { OpencodeData } from "./opencode.ts";

/** Slower than the database, and it holds a whole session in memory. Undefined if opencode is not installed. */
export function openThroughCli(sessionsQuery: string, env: NodeJS.ProcessEnv): OpencodeData | undefined {
  const program = findProgram(["opencode"], env);
  if (!program) return undefined;
  return {
    sessions: () => listOf(ask(program, ["db", sessionsQuery, "--format", "json"], env)),
    messages: (sessionId) =>
      listOf(fieldsOf(ask(program, ["export", sessionId], env)).messages).map(({ info, parts }) => ({
        info: fieldsOf(info),
        parts: listOf(parts),
      })),
    close: () => {},
  };
}

/** The answer goes to a file: through a pipe, opencode cuts it off at 64 KiB. */
function ask(program: string, args: string[], env: NodeJS.ProcessEnv): unknown {
  const folder = mkdtempSync(join(tmpdir(), "agent-handoff-"));
  const file = join(folder, "answer.json");
  const descriptor = openSync(file, "w", 0o600);
  try {
    const { status } = spawnSync(program, args, {
      env,
      stdio: ["ignore", descriptor, "ignore"],
      timeout: 120_000,
      windowsHide: true,
    });
    if (status === 0) return JSON.parse(readFileSync(file, "utf8"));
    throw new KitError("unavailable", `\`opencode ${args[0]}\` failed. Use Node 22.13 or later, which needs no help.`);
  } finally {
    closeSync(descriptor);
    rmSync(folder, { recursive: true, force: true });
  }
}
