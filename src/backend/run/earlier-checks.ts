// The checks of items that are verified already. No change may enter the tree that makes one of them fail.

import { join } from "node:path";
import { readCodeAt } from "../../kit/evidence/code.ts";
import { fingerprintOf } from "../../kit/evidence/freshness.ts";
import { lastRunFor } from "../../kit/evidence/plan.ts";
import { findSupports } from "../../kit/evidence/support.ts";
import type { State } from "../../kit/state/load.ts";
import type { Item } from "../../kit/state/model.ts";
import { REDACTED } from "../../system/secrets/redact.ts";
import { runKey } from "../../system/shell-words.ts";
import { shellQuote } from "../../system/text.ts";

export interface EarlierCheck {
  item: Item;
  command: string;
  cwd: string;
}

/** One for each command. */
export function earlierChecks(state: State, items = state.items): EarlierCheck[] {
  const checks = new Map<string, EarlierCheck>();
  for (const item of items.filter(({ marker }) => marker === "verified")) {
    const last = lastRunFor(state, item);
    if (!last?.command || last.command.includes(REDACTED) || checks.has(runKey(last))) continue;
    checks.set(runKey(last), { item, command: last.command, cwd: join(state.task.root, last.folder) });
  }
  return [...checks.values()];
}

/** Leaves out only a check whose every read is known, and unchanged. */
export async function checksAtRisk(state: State): Promise<EarlierCheck[]> {
  if (earlierChecks(state).length === 0) return [];
  const { root } = state.task;
  const supports = await findSupports(state, await readCodeAt(root, [state.task]));
  const atRisk = supports.filter(({ passes }) =>
    passes.some(({ cited, freshness }) => freshness.level === "stale" || fingerprintOf(cited, root)?.basis !== "reads"),
  );
  return earlierChecks(
    state,
    atRisk.map(({ item }) => item),
  );
}

/** Passes if all of them do. Each has a subshell, so its `cd` or `exit` is its own. */
export function asOneCommand(checks: EarlierCheck[]): string {
  return checks.map(({ command, cwd }) => `(cd ${shellQuote(cwd)} && eval ${shellQuote(command)})`).join(" && ");
}
