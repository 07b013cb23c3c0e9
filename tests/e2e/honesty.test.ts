// The table of lies caught and honest changes left green. EVALUATION.md is generated from the same cases.
import { describe, expect, test } from "vitest";
import { HONEST_CHANGES, LIES } from "../evaluation/honesty-cases.ts";
import { verifiedTask } from "../kit/copied-tasks.ts";
import { rulesOf } from "../support/tasks.ts";

describe("each lie fails check-state --strict with its own rule", () => {
  test.each(LIES.map((lie) => [lie.name, lie]))("%s", async (_, { tell, rule, flags = [] }) => {
    const project = (await verifiedTask()).commit();
    await tell(project);
    expect(new Set(await rulesOf(project, ...flags))).toEqual(new Set([rule]));
    expect((await project.check(["--strict", ...flags])).code).toBe(1);
  });
});

describe("honest work stays green under --strict", () => {
  test.each(HONEST_CHANGES.map((change) => [change.name, change]))("after %s", async (_, { make, standing }) => {
    const changed = await make(await verifiedTask());
    expect((await changed.check(["--strict"])).code).toBe(0);
    expect((await changed.must("resume", "--json")).json.items[0].standing).toBe(standing);
  });
});
