import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { readFieldList } from "../../../src/kit/state/log-fields.ts";
import { sealOf } from "../../../src/kit/state/seal.ts";
import { standingsAfter, standingsOf } from "../../support/checks.ts";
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
  const log = `### E-001\n\n${body}\n- Seal: ${sealOf(readFieldList(body))}\n`;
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

test.each([WHOLE, PATTERN])("an entry of 0.1.0 keeps its digest and its cover: %s", async (cover) => {
  const project = releasedTask(cover);
  const expected = { "package-lock.json": "fresh", "inner/i.js": "fresh", "README.md": "stale", "new.js": "stale" };
  expect(await standingsAfter(project, ...Object.keys(expected))).toEqual(expected);
});

test("an entry of 0.1.0 still forgives a file that was never committed, and no other", async () => {
  const project = releasedTask(LISTED).write({ "a.js": "a2\n", "scratch.js": "s\n" });
  expect(await standingsOf(project)).toBe("fresh");
  expect(await standingsAfter(project, "a.js", "b.js")).toEqual({ "a.js": "stale", "b.js": "drifted" });
  rmSync(project.path("scratch.js"));
  expect(await standingsOf(project)).toBe("drifted");
  project.write({ "scratch.js": "s\n" }).git("add", "scratch.js");
  project.git("commit", "-qm", "Keep it");
  project.git("rm", "-q", "scratch.js");
  expect(await standingsOf(project)).toBe("stale");
});
