// The tasks that the benchmarks read. Their evidence is captured by really running `verify`.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { loadState } from "../../src/kit/state/load.ts";
import { sealOf } from "../../src/kit/state/seal.ts";
import { selectTask } from "../../src/kit/state/select.ts";
import { gitProject } from "../support/scratch.ts";

export const itemText = (number) => `The importer handles statement format number ${number}`;

const TEST_SCRIPT = `require("fs").readFileSync("src/0/0.js");
for (const n of [1, 2, 3, 4, 5, 6]) console.log("✔", n, "reads a sample statement");
console.log("# pass 6");
`;

/** Half the items are verified, a quarter are written, and the rest are pending. The last edit is uncommitted. */
export async function sampleTask(parent, name, { items = 20, files = 50 } = {}) {
  mkdirSync(join(parent, name));
  const sources = Array.from({ length: files }, (_, index) => [
    `src/${index % 50}/${index}.js`,
    `export const value = ${index};\n`.repeat(40),
  ]);
  const project = gitProject({ ...Object.fromEntries(sources), "test.cjs": TEST_SCRIPT }, join(parent, name));
  await project.must("init", "--goal", "Import bank statements in every format", "--out", "XLS files");
  for (let number = 1; number <= items; number++)
    await project.must("add", itemText(number), "--verify", "node test.cjs");
  for (let number = 1; number <= items * 0.75; number++) {
    project.write({ [`src/new/${number}.js`]: `export const format = ${number};\n` });
    await project.must(number <= items / 2 ? "verify" : "done", String(number));
  }
  await project.must("decide", "Store amounts as cents", "--why", "Floats lose a cent in sums");
  await project.must(
    "checkpoint",
    "--next",
    "Verify the written formats with node test.cjs",
    "--do-not",
    "Change the public API",
  );
  // Git reads a file in full while it is as new as the index, so the index is written a second later.
  project.commit();
  await new Promise((done) => setTimeout(done, 1100));
  project.git("update-index", "--really-refresh");
  return project.write({ "src/1/1.js": "export const edited = true;\n" });
}

/** Lengthens the log to `count` sealed entries after the cited ones, each with its own time, and one in ten a failure. */
export function lengthenLog(project, count) {
  const { evidence: log } = loadState(selectTask({ cwd: project.root }));
  const model = log.read(log.entries.at(-1));
  const added = [];
  for (let number = log.entries.length + 1; number <= count; number++) {
    const values = {
      time: new Date(Date.UTC(2026, 0, 1, 0, number)).toISOString().replace(".000", ""),
      ...(number % 10 === 5 && {
        item: itemText(19),
        status: "Failed",
        result: "exit 1 after 0.1 s",
      }),
    };
    const fields = model.fields.map((field) => ({ ...field, source: values[field.name] ?? field.source }));
    const text = Object.entries({ ...values, seal: sealOf(fields) }).reduce(
      (entry, [name, value]) => entry.replace(new RegExp(`^(- ${name}: ).*`, "im"), `$1${value}`),
      log.textOf(model).trim(),
    );
    added.push(text.replace(model.id, `E-${String(number).padStart(3, "0")}`));
  }
  return project.write({ "EVIDENCE_LOG.md": `${log.document.text}\n${added.join("\n\n")}\n` });
}
