import { excerpt } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const baseUnavailable: Rule = {
  id: "base-unavailable",
  severity: "note",
  summary: "CI names a pull request's base that this clone has not fetched.",
  reason: "Without the base, a dropped item or a lowered severity cannot be seen, and every task is checked in full.",
  good: {},
  bad: { missingBase: "origin/main" },
  *checkProject({ missingBase }) {
    if (!missingBase) return;
    yield {
      file: "state",
      problem: `The base ${excerpt(missingBase)} was not fetched, so the change was not compared with it.`,
      advice: "Fetch it. With actions/checkout, set `fetch-depth: 0`.",
    };
  },
};
