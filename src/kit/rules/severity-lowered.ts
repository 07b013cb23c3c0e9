import type { Rule } from "./rule.ts";

const LEVELS = ["off", "note", "warning", "error"];

export const severityLowered: Rule = {
  id: "severity-lowered",
  severity: "warning",
  summary:
    "Against a base, the change lowers a rule's severity or turns `prove` off. The base's settings still apply. This rule cannot itself be lowered.",
  reason: "A change should not switch off the check that it would fail, without a reviewer being told.",
  good: { severities: { "assumption-open": "error" } },
  bad: { severities: { "evidence-missing": "off" } },
  *checkProject({ settings, baseSettings, defaults }) {
    if (!baseSettings) return;
    const advice = "Undo that, or have it reviewed and merged by itself.";
    for (const [id, severity] of Object.entries(defaults)) {
      const [before, now] = [baseSettings.rules[id] ?? severity, settings.rules[id] ?? severity];
      if (LEVELS.indexOf(now) < LEVELS.indexOf(before))
        yield { problem: `This change lowers ${id} from ${before} to ${now}.`, advice };
    }
    if (baseSettings.prove !== false && settings.prove === false)
      yield { problem: 'This change sets "prove" to false.', advice };
  },
};
