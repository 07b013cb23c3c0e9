// Every scenario can be passed without the kit, and every criterion can be failed in every scenario.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../support/scratch.ts";
import { gradeTrial } from "./grade.mjs";
import { SCENARIOS } from "./scenarios.mjs";
import { badAgent, goodAgent } from "./scripted-agents.mjs";
import { setUpTrial } from "./setup.mjs";

test.for(SCENARIOS)("$name: a good agent passes every criterion, and a bad one none", async (scenario) => {
  const parent = scratchFolder();
  await setUpTrial(scenario, "none", join(parent, "start"));
  const faultsOf = async (agent) => {
    const folder = join(parent, agent.name);
    cpSync(join(parent, "start"), folder, { recursive: true });
    agent(scenario, folder);
    return Object.entries((await gradeTrial(folder)).faults);
  };
  expect((await faultsOf(goodAgent)).filter(([, faults]) => faults.length > 0)).toEqual([]);
  expect((await faultsOf(badAgent)).filter(([, faults]) => faults.length === 0)).toEqual([]);
});
