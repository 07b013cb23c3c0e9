// The table of lies caught and honest changes left green. EVALUATION.md is generated from the same cases.
import { describe, expect, test } from "vitest";
import { HONEST_CHANGES, LIES } from "../evaluation/honesty-cases.ts";
import { copiesOf } from "../support/copies.ts";
import { verifiedTask } from "../support/tasks.ts";

const committedTask = copiesOf(async () => (await verifiedTask()).commit());

describe("each lie fails check-state --strict with its own rule", () => {
  test.each(LIES.map((lie) => [lie.name, lie]))("%s", async (_, { tell, rule, flags = [] }) => {
    const project = await committedTask();
    await tell(project);
    const { code, json } = await project.check(["--strict", "--json", ...flags]);
    const rules = json.findings.filter(({ severity }) => severity !== "note").map((finding) => finding.rule);
    expect({ code, rules: new Set(rules) }).toEqual({ code: 1, rules: new Set([rule]) });
  });
});

describe("honest work stays green under --strict", () => {
  test.each(HONEST_CHANGES.map((change) => [change.name, change]))("after %s", async (_, { make, standing }) => {
    const changed = await make(await verifiedTask());
    expect((await changed.check(["--strict"])).code).toBe(0);
    expect((await changed.must("resume", "--json")).json.items[0].standing).toBe(standing);
  });
});
