import { findSections } from "../state/sections.ts";
import { describeUnknownHeadings } from "./headings.ts";
import type { Rule } from "./rule.ts";

export const goalMissing: Rule = {
  id: "goal-missing",
  severity: "error",
  summary: "The goal is absent, empty or an unfilled placeholder.",
  reason: "A successor who does not know what the work is for cannot tell when it is done.",
  good: { files: { state: "## Objective\n\nImport bank statements.\n\n## Progress\n\n- [ ] Read CSV" } },
  bad: { files: { state: "## Goal\n\n[describe the goal]\n\n## Progress\n\n- [ ] Read CSV" } },
  *check({ state }) {
    if (state.goal) return;
    const section = findSections(state.documents.state, "goal")[0];
    yield {
      offset: section?.title.outerStart,
      problem: section
        ? "The goal is empty or still a placeholder."
        : `There is no goal. Recognised headings include Goal, Objective, Current objective, Mission, 目标, Цель.${describeUnknownHeadings("goal", [state.documents.state])}`,
      advice: "Say what the task is for:",
      command: ["checkpoint", "--goal", "TEXT"],
    };
  },
};
