// Starts each item when its turn has come, until nothing is left that can go on.

import { setTimeout as sleep } from "node:timers/promises";
import type { HeadlessHost } from "../../hosts/launch/types.ts";
import { describeTime } from "../jobs/outage.ts";
import { attemptItem } from "./attempt.ts";
import { retryCommand, skipBehindStuck } from "./plan.ts";
import { isInFlight, type Run, type RunItem } from "./record.ts";
import type { RunSession } from "./session.ts";

const TICK_MS = 250;

export async function workThrough(session: RunSession): Promise<void> {
  const { run, stop, context } = session;
  const { until, parallel } = run.settings;
  const busy = new Map<RunItem, Promise<unknown>>();
  const errors: unknown[] = [];
  const begin = (item: RunItem, agent: HeadlessHost | undefined): void => {
    const attempt = attemptItem(session, item, agent).catch((error: unknown) => errors.push(error));
    busy.set(
      item,
      attempt.finally(() => busy.delete(item)),
    );
  };
  for (const item of run.items.filter(isInFlight)) begin(item, item.agent ?? run.settings.agents[0]);

  for (;;) {
    if (context.signal?.aborted || errors.length > 0 || (until && Date.now() >= Date.parse(until))) stop.abort();
    const waiting = (): RunItem[] => run.items.filter((item) => /pending|limited/.test(item.state) && !busy.has(item));
    const whyNoMore = reasonToStartNothing(session);
    for (const item of whyNoMore ? [] : waiting()) {
      const ahead = run.items.filter(({ claim, state }) => item.after.includes(claim) && state !== "verified");
      const skip = skipBehindStuck(item, ahead);
      if (skip) await session.update(item, skip);
      // A job that waits for a person gives up its place.
      if (ahead.length > 0 || [...busy.keys()].filter(({ state }) => state !== "asking").length >= parallel) continue;
      const agent = freeAgent(run, item);
      if (agent) begin(item, agent);
      else if (item.state !== "limited") await session.update(item, { state: "limited", reason: nextReset(run) });
    }
    if (busy.size === 0 && (whyNoMore || waiting().length === 0)) {
      if (errors.length > 0) throw errors[0];
      const command = retryCommand(session.task, run.settings);
      for (const item of waiting()) Object.assign(item, { state: "pending", reason: whyNoMore, command });
      return;
    }
    await Promise.race([sleep(TICK_MS), ...busy.values()]);
  }
}

function reasonToStartNothing({ run: { costUsd, settings, outages }, stop, context }: RunSession): string | undefined {
  if (stop.signal.aborted) return context.signal?.aborted ? "The run was stopped." : "The time of --until has come.";
  const faults = settings.agents.map((agent) => outages[agent]?.fault);
  if (settings.pool ? faults.some(Boolean) : faults.every(Boolean)) return faults.filter(Boolean).join(" ");
  const { maxCostUsd = Number.POSITIVE_INFINITY } = settings;
  return costUsd >= maxCostUsd ? `$${costUsd.toFixed(2)} is spent, and --max-cost is $${maxCostUsd}.` : undefined;
}

export function freeAgent({ settings, outages }: Run, { avoids = [] }: RunItem): HeadlessHost | undefined {
  const free = settings.agents.filter(
    (agent) => !outages[agent]?.fault && !(Date.parse(outages[agent]?.until ?? "") > Date.now()),
  );
  // In the pool a limit is a worker's own, and that worker stands back. The agent is only a wish there.
  return free.find((agent) => !avoids.includes(agent)) ?? free[0] ?? (settings.pool ? settings.agents[0] : undefined);
}

function nextReset({ settings, outages }: Run): string {
  const [first = ""] = settings.agents
    .flatMap((agent) => (!outages[agent]?.fault && outages[agent]?.until) || [])
    .sort();
  return `No agent is available. The next try is at ${describeTime(new Date(first))}.`;
}
