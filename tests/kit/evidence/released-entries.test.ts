import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { readFieldList } from "../../../src/kit/state/log-fields.ts";
import { sealOf } from "../../../src/kit/state/seal.ts";
import { digestOf } from "../../../src/system/digest.ts";
import { cloneOf, standingsAfter, standingsOf } from "../../support/checks.ts";
import { gitProject } from "../../support/scratch.ts";
import { writtenFiles } from "../../support/tasks.ts";

/** As release 0.1.0 wrote them for the project below: the whole tree, `--covers '**'`, and after the task's changes. */
const WHOLE = "- Fingerprint: 73a11c1f8a30f767 <!-- commit=a865a8dcfbe6 -->";
const PATTERN =
  "- Covers pattern: `**`\n- Fingerprint: 73a11c1f8a30f767 <!-- commit=a865a8dcfbe6 files=12000268bc:README.md,7898192261:a.js,6178079822:b.js,351be5bf6e:local.js -->";
const LISTED =
  "- Fingerprint: 77fbd591710003bd <!-- commit=a865a8dcfbe6 files=c1827f07e1:a.js,+b4785957bc:scratch.js -->";

/** It has each thing that counts today and did not then: a lockfile, a hidden edit and a repository inside it. */
function releasedTask(cover) {
  const body = `- Action: \`cat a.js\`\n- Status: Verified\n- Exit code: 0\n- Item: Adds\n${cover}`;
  const log = `### E-001\n\n${body}\n- Seal: ${sealOf(readFieldList(body), 1)}\n`;
  const project = gitProject({
    ...writtenFiles("- [x] Adds (EVIDENCE: E-001)", { "EVIDENCE_LOG.md": log }),
    "a.js": "a\n",
    "b.js": "b\n",
    "package-lock.json": "{}\n",
    "local.js": "local\n",
    "README.md": "# R\n",
  });
  project.git("update-index", "--skip-worktree", "local.js");
  project.write({ "local.js": "mine\n", "inner/i.js": "i\n" }).at("inner").git("init", "-q");
  return project;
}

test.each([WHOLE, PATTERN])("an entry of 0.1.0 that claims every file is held to today's tree: %s", async (cover) => {
  expect(await standingsOf(releasedTask(cover))).toBe("stale");
});

test("an entry of 0.1.0 covers the files that it lists", async () => {
  const project = releasedTask(LISTED).write({ "a.js": "a2\n", "scratch.js": "s\n" });
  expect(await standingsAfter(project, "a.js", "b.js")).toEqual({ "a.js": "stale", "b.js": "drifted" });
  rmSync(project.path("scratch.js"));
  expect(await standingsOf(project)).toBe("stale");
});

test("a list that format 1 kept in a file is read, also from git, and losing it is not a pass", async () => {
  const list = "+7898192261:a.js\n";
  const name = digestOf(list, 16);
  const project = releasedTask(`- Fingerprint: 77fbd591710003bd <!-- by=reads list=${name} -->`);
  project.write({ [`.handoff/covers/${name}.txt`]: list }).replace(".git/info/exclude", /$/, "inner\n");
  project.git("rm", "-q", "package-lock.json");
  expect(await standingsAfter(project, "a.js", "b.js")).toEqual({ "a.js": "stale", "b.js": "drifted" });
  expect(await standingsOf(cloneOf(project.commit(), "--sparse"))).toBe("drifted");
  project.git("rm", "-qr", ".handoff/covers");
  expect(await standingsOf(project)).toBe("stale");
});
