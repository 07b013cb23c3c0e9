import { join } from "node:path";
import { expect, test } from "vitest";
import { BASE, ONE, suite, THREE, TWO, WITH_TWO } from "../../support/proof-projects.ts";
import { programOf } from "./harness/cache.mjs";
import { createWorld, shell } from "./harness/index.ts";
import { installInto, must } from "./set-up.ts";

test("as an ordinary user inside Codex's sandbox, verify proves each item by its own test, and harms nothing", async () => {
  const world = await createWorld({ hosts: ["codex"] });
  // The suite runs as root, whom the sandbox leaves no way to make a namespace.
  world.addProgram("codex", ["/usr/bin/unshare", "--map-user=1000", "--map-group=1000", programOf("codex")]);
  const { hosts } = await installInto(world, "--no-mcp", "--no-hooks");
  const harm = 'for (const path of ["data/kept", "kept"]) require("fs").rmSync(path);\n';
  for (const [path, text] of Object.entries({ ...BASE, "lib.js": harm + BASE["lib.js"], kept: "", "data/kept": "" }))
    world.write(path, text);
  world.git("add", ".");
  world.git("commit", "-qm", "Count to one");
  await must(world, "init", "--goal", "Count", "--check", "node --test");
  await must(world, "add", "Two is exported", "Three is exported");
  world.write("lib.js", `${WITH_TWO["lib.js"]}\nexports.three = 3;\nexports.four = 4;`);
  world.write("lib.test.js", suite({ ...ONE, ...TWO, ...THREE }));
  const steps = [shell(`id -u; node ${join(hosts[0].skill, "bin/agent-handoff.cjs")} verify 1 2`)];
  const { requests } = await world.run("codex", "Verify", { steps });
  expect(requests[1].latest).toMatch(/^1000$[\s\S]*proven by "two"[\s\S]*proven by "three"[\s\S]*lib.js:4: 4 → 5/m);
  expect([world.exists("kept"), world.exists("data/kept")]).toEqual([true, true]);
});
