// A host may have our hooks more than once: from a plugin, a copy in its skills folder, and `install` in two scopes.
// Its settings don't say which of them it trusts and will run, so the callers settle it among themselves.
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { parseInput } from "./protocol.ts";
import { memoryFile } from "./session-memory.ts";

/** Hosts that run hooks in turn allow each this long. */
const SAME_EVENT_MS = 30_000;
const RECENT_BYTES = 8192;

/**
 * Each call appends a line, which orders even simultaneous ones. Calls with the same input are about the same event,
 * until a launcher comes a second time. In doubt a hook runs: twice is better than never.
 */
export function isFirstCaller(
  launcher: string,
  event: string | undefined,
  stdin: string,
  env: NodeJS.ProcessEnv,
): boolean {
  // Each of our modules for opencode and pi keeps this for itself.
  const input = { ...parseInput(stdin), mustLetStop: undefined };
  if (!input.session) return true;
  const file = `${memoryFile(input.session, env)}.calls`;
  const key = hashOf(JSON.stringify([event, input]));
  const own = `${key} ${hashOf(launcher)} ${Date.now()} ${process.hrtime.bigint()}`;
  let round: string[] = [];
  let startedAt = 0;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    appendFileSync(file, `${own}\n`);
    for (const line of readFileSync(file).subarray(-RECENT_BYTES).toString().split("\n")) {
      const [lineKey, caller = "", time] = line.split(" ");
      if (lineKey !== key) continue;
      if (round.includes(caller) || Math.abs(Number(time) - startedAt) > SAME_EVENT_MS)
        [round, startedAt] = [[], Number(time)];
      round.push(caller);
      if (line === own) return round.length === 1;
    }
  } catch {
    // A home folder that cannot be written.
  }
  return true;
}

/** Loading node:crypto would cost more than the rest of an idle hook. */
function hashOf(text: string): string {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) >>> 0;
  return hash.toString(36);
}
