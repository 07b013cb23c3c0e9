import { findSecrets } from "../../system/secrets/redact.ts";
import { FILE_KINDS } from "../state/find.ts";
import type { Rule } from "./rule.ts";

export const secret: Rule = {
  id: "secret",
  severity: "error",
  summary: "A file seems to hold a password, key or token. The value is never printed.",
  reason:
    "State files are committed, and pasted into other agents' prompts. In a log of over 1 MB, old sealed entries that no item cites are not searched again: their secrets were removed when they were written.",
  good: { progress: "- [ ] Log in to the test database with password: $DB_PASSWORD" },
  bad: { progress: "- [ ] Log in to the test database with password: tr0ub4dor-3" },
  *check({ state: { documents, evidence: log }, supports }) {
    const advice = "Replace it with the name of the variable that holds it, and revoke it if it was ever shared.";
    const cited = supports.flatMap(({ relied }) => relied);
    for (const file of FILE_KINDS) {
      const document = documents[file];
      if (!document) continue;
      const spans = file === "evidence" ? log.withoutOldRuns(cited) : [{ start: 0, end: document.text.length }];
      for (const span of spans) {
        for (const { kind, start } of findSecrets(document.text.slice(span.start, span.end))) {
          yield { file, offset: span.start + start, problem: `This looks like ${kind}.`, advice };
        }
      }
    }
  },
};
