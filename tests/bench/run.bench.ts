import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launcherPath } from "../../src/system/package.ts";
import { gitProject } from "../support/scratch.ts";
import { inScratchFolder, timeOnce } from "./timing.ts";

const ITEMS = 40;
const AGENT_SECONDS = 3;
const CLI = [process.execPath, launcherPath("agent-handoff")];

/** It sleeps, and writes the file that its prompt's first line names. */
const AGENT = `#!/bin/sh
read name; cat > /dev/null; sleep ${AGENT_SECONDS}; echo done > "$name.txt"
echo '{"type":"result","result":"Done."}'
`;

function secondsFor(count, parallel, packageFiles = 0) {
  return inScratchFolder((folder) => {
    const project = gitProject({ ".gitignore": "node_modules\n" }, folder);
    for (let number = 0; number < packageFiles; number++)
      project.write({ [`node_modules/p${number % 500}/${number}.js`]: "x".repeat(4000) });
    mkdirSync(join(folder, "bin"));
    writeFileSync(join(folder, "bin", "claude"), AGENT, { mode: 0o755 });
    project.env.PATH = `${join(folder, "bin")}:${project.env.PATH}`;
    timeOnce(project, [...CLI, "init", "--goal", "Many small things"]);
    for (let number = 1; number <= count; number++) {
      timeOnce(project, [...CLI, "add", `part-${number}`, "--verify", `grep -q done part-${number}.txt`]);
    }
    return timeOnce(project, [...CLI, "run", "--agent", "claude", "--parallel", String(parallel)]).milliseconds / 1000;
  });
}

export async function measure() {
  // Builds the bundles.
  await secondsFor(1, 1);
  const [alone, together] = [await secondsFor(ITEMS, 1), await secondsFor(ITEMS, 4)];
  const overhead = alone / ITEMS - AGENT_SECONDS;
  const withPackages = (await secondsFor(10, 1, 10_000)) / 10 - AGENT_SECONDS;
  return [
    {
      work: `\`run\`: time for each of ${ITEMS} items beyond its agent's, all checks included`,
      budget: "under 2 s",
      measured: `${overhead.toFixed(2)} s`,
      met: overhead < 2,
    },
    {
      work: "The same for 10 items, with 10,000 files in `node_modules`",
      budget: "under 2 s",
      measured: `${withPackages.toFixed(2)} s`,
      met: withPackages < 2,
    },
    {
      work: `\`run --parallel 4\` against 1: ${ITEMS} items, agents that sleep ${AGENT_SECONDS} s`,
      budget: "under a third",
      measured: `${(together / alone).toFixed(2)} (${together.toFixed(0)} s against ${alone.toFixed(0)} s)`,
      met: together < alone / 3,
    },
  ];
}
