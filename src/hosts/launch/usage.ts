import type { Usage } from "./types.ts";

function combine(a: Usage, b: Usage, sign: 1 | -1): Usage {
  const tokens = {
    inputTokens: a.inputTokens + sign * b.inputTokens,
    cachedInputTokens: a.cachedInputTokens + sign * b.cachedInputTokens,
    outputTokens: a.outputTokens + sign * b.outputTokens,
  };
  if (a.costUsd === undefined && b.costUsd === undefined) return tokens;
  const cost = (a.costUsd ?? 0) + sign * (b.costUsd ?? 0);
  // Rounded to a billionth of a dollar, so that 0.1 + 0.2 reads as 0.3.
  return { ...tokens, costUsd: Math.max(0, Math.round(cost * 1e9) / 1e9) };
}

export function addUsage(a: Usage | undefined, b: Usage | undefined): Usage | undefined {
  return a && b ? combine(a, b, 1) : (a ?? b);
}

/** What one run added to a session's total. A total below the earlier one cannot include it, so it stands. */
export function usageSince(total: Usage, earlier: Usage): Usage {
  const added = combine(total, earlier, -1);
  return Math.min(added.inputTokens, added.cachedInputTokens, added.outputTokens) < 0 ? total : added;
}
