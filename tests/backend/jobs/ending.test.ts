import { expect, test } from "vitest";
import { endingOf } from "../../../src/backend/jobs/ending.ts";

const objections = [{ rule: "tests-changed", message: "in a.test.js" }];
const failed = { status: "failed", error: "it broke" };
const outage = (kind) => ({ ...failed, outage: { kind } });

test.each([
  ["a change", { filesChanged: ["a.js"] }, "done"],
  ["a change that nothing checked", { filesChanged: ["a.js"], verification: "unverified" }, "done"],
  ["work outside git, whose change is unknown", {}, "done"],
  ["no change", { filesChanged: [] }, "unchanged"],
  ["a failure", failed, "failed", "it broke", false],
  ["a failure with no change", { ...failed, filesChanged: [] }, "failed", "it broke", false],
  ["a limit", outage("limit"), "outage", "it broke", false],
  ["a provider that is down", outage("unavailable"), "outage", "it broke", false],
  ["a dead login", outage("login"), "outage", "it broke", true],
  ["a billing error", outage("billing"), "outage", "it broke", true],
  ["a bent test", { objections }, "bent", "in a.test.js", true],
  ["a bent test beside a red check", { ...failed, objections }, "bent", "in a.test.js", true],
  ["a cancel", { status: "cancelled" }, "cancelled", "its job was cancelled", true],
  ["a cancel with a reason", { status: "cancelled", error: "no worker" }, "cancelled", "no worker", true],
])("the ending of %s", (_, job, ...[kind, problem, needsPerson]) => {
  expect(endingOf({ status: "completed", ...job })).toEqual({ kind, problem, needsPerson, outage: job.outage });
});
