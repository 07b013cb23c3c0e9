// What a task costs the reviewer of its pull request.
import { expect, test } from "vitest";
import { cloneOf } from "../../support/checks.ts";
import { gitProject } from "../../support/scratch.ts";
import { rulesOf } from "../../support/tasks.ts";

function unfoldedLines(project) {
  const rows = project.git("diff", "--numstat", "main", "HEAD", "--", ":!lib").split("\n");
  return rows
    .map((row) => row.split("\t"))
    .filter(([, , path]) => project.git("check-attr", "-a", path).match(/generated: true/g)?.length !== 2)
    .reduce((sum, [added]) => sum + Number(added), 0);
}

test("five items add at most 80 lines, and 40 once finished, and only init and finish make files", async () => {
  const names = ["tax", "fee", "tip", "rebate", "total"];
  const project = gitProject({ ".gitattributes": "* text=auto" });
  project.git("switch", "-qc", "task");
  await project.must("init", "--goal", "Price an order", "--request", "Price it", "--in", "Euros", "--out", "Dollars");
  for (const name of names) await project.must("add", `The ${name} is right`, "--verify", `grep -q . lib/${name}.js`);
  project.write(Object.fromEntries(names.map((name) => [`lib/${name}.js`, name]))).commit();
  await project.must("verify", "--all", "--no-prove");
  await project.must("decide", "Count in cents", "--why", "Floats round");
  await project.must("decide", "Round half to even", "--why", "The bank does");
  await project.must("handoff", "--next", "Review", "--dead-end", "BigInt", "--do-not", "Touch the API");
  expect(project.git("ls-files", "--others", "--exclude-standard")).toBe("");
  expect(unfoldedLines(project.commit())).toBeLessThanOrEqual(80);

  const { stdout } = await project.must("finish");
  const [, ...add] = /Before you commit: (.*)/.exec(stdout)[1].split(" ");
  project.git(...add);
  project.git("commit", "-qm", "Finish");
  expect(project.git("status", "--porcelain")).toBe("");
  expect(await rulesOf(cloneOf(project), "--strict", "--base", "origin/main")).toEqual([]);
  expect(unfoldedLines(project)).toBeLessThanOrEqual(40);
  expect(project.read(`${add.find((path) => path.includes("archive"))}/README.md`)).toMatch(
    /^# Price an order\n[\s\S]*- \[x\] The tax is right \(`grep -q . lib\/tax.js`, passed[\s\S]*Count in cents \(Floats round\)[\s\S]*Dead end: BigInt/,
  );
});
