import { findSecrets } from "../evidence/redact.ts";
import { FILE_KINDS } from "../state/find.ts";
import type { Rule } from "./rule.ts";

export const secret: Rule = {
  id: "secret",
  severity: "error",
  summary: "A file seems to hold a password, key or token. The value is never printed.",
  reason: "State files are committed, and pasted into other agents' prompts.",
  good: { progress: "- [ ] Log in to the test database with password: $DB_PASSWORD" },
  bad: { progress: "- [ ] Log in to the test database with password: tr0ub4dor-3" },
  *check({ state: { documents } }) {
    for (const file of FILE_KINDS) {
      for (const { kind, start } of findSecrets(documents[file] ?? "")) {
        const advice = "Replace it with the name of the variable that holds it, and revoke it if it was ever shared.";
        yield { file, offset: start, problem: `This looks like ${kind}.`, advice };
      }
    }
  },
};
