// What the CI gate costs over a whole task, and how well its stale marks match the checks that really break.
import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { gitProject } from "../support/scratch.ts";
import { inScratchFolder, limitRow } from "./timing.ts";

/** Each feature, and the older module that it builds on. */
const FEATURES = Object.entries({
  aliases: "option",
  negation: "option",
  choices: "option",
  variadic: "argument",
  defaults: "argument",
  grouping: "help",
  wrapping: "help",
  suggestions: "errors",
  completion: "command",
});
const checkOf = (name) => `node --test test/${name}.test.js`;
const moduleOn = (...imports) =>
  `${imports.map((path) => `require("${path}");\n`).join("")}exports.accepts = (word) => word.length > 0;\n`;
const testOf = (name) =>
  `const assert = require("node:assert");\nconst { test } = require("./support/harness.js");\nconst { accepts } = require("../lib/${name}.js");\n` +
  ["a plain word", "a quoted word", "a long word"]
    .map((word) => `test("${name} accepts ${word}", () => assert.ok(accepts("${word}")));\n`)
    .join("");

const LIBRARY = {
  "package.json": '{ "name": "flags", "scripts": { "test": "node --test" } }\n',
  "package-lock.json": '{ "lockfileVersion": 3 }\n',
  "README.md": "# Flags\n",
  "CHANGELOG.md": "# Changes\n",
  "docs/options.md": "# Options\n",
  "examples/pizza.js": moduleOn("../lib/command.js"),
  "lib/messages.json": "{}\n",
  "lib/text.js": moduleOn(),
  "lib/errors.js": moduleOn("./messages.json"),
  "lib/option.js": moduleOn("./errors.js"),
  "lib/argument.js": moduleOn("./errors.js"),
  "lib/help.js": moduleOn("./text.js"),
  "lib/command.js": moduleOn("./option.js", "./argument.js", "./help.js"),
  "test/support/harness.js": 'exports.test = require("node:test");\n',
  "test/command.test.js": testOf("command"),
};

const REVIEWS = [
  ["lib/aliases.js", "lib/choices.js", "CHANGELOG.md"],
  ["lib/errors.js", "test/wrapping.test.js", "README.md"],
  ["package.json", "lib/completion.js", "docs/options.md"],
];

async function scriptedTask(folder, name, config) {
  mkdirSync(join(folder, name));
  const project = gitProject({ ...LIBRARY, ...config }, join(folder, name));
  let commands = 0;
  const expectExit = async (exitCode, run) => {
    commands++;
    const { code, stdout, stderr } = await run;
    if (code !== exitCode) throw new Error(`Command ${commands} exited ${code}:\n${stdout}${stderr}`);
  };
  const call = (...args) => expectExit(0, project.run(args));
  const append = (path, text) => project.write({ [path]: project.read(path) + text });

  project.git("switch", "-qc", "features");
  await call("init", "--goal", "Add nine features to the parser", "--next", "Write the aliases");
  for (const [feature] of FEATURES) await call("add", `The parser supports ${feature}`, "--verify", checkOf(feature));
  for (const [index, [feature, older]] of FEATURES.entries()) {
    project.write({ [`test/${feature}.test.js`]: testOf(feature) });
    if (index % 3 === 0) await expectExit(1, project.run(["verify", feature]));
    project.write({ [`lib/${feature}.js`]: moduleOn(`./${older}.js`) });
    append("CHANGELOG.md", `- ${feature}\n`);
    await call("verify", feature);
    project.commit(feature);
  }
  await call("handoff", "--verify", "--next", "Review the pull request");
  for (const paths of REVIEWS) {
    for (const path of paths) append(path, path.endsWith(".js") ? "// As the review asked.\n" : "\n");
    await expectExit(1, project.check(["--strict", "--base", "main"]));
    await call("verify", "--stale");
    project.commit("Review");
  }
  await expectExit(0, project.check(["--strict", "--base", "main"]));
  return { project, finish: () => call("finish").then(() => project.commit("Finish") && commands) };
}

function bytesShown(project) {
  const kit = ["*_STATE.md", "*_LOG.md", "*HANDOFF.md", "*DECISIONS.md", "AGENTS.md", ".gitattributes", ".handoff"];
  const added = project.git("diff", "--name-only", "main", "HEAD", "--", ...kit).split("\n");
  const shown = added.filter((path) => !project.git("check-attr", "linguist-generated", path).endsWith("true"));
  return shown.reduce((sum, path) => sum + Buffer.byteLength(project.read(path)), 0);
}

/** For each file of the project and each item: whether breaking the file marks the item, and whether its check fails. */
async function breakEachFile(projects) {
  const [first] = projects;
  const paths = first.git("ls-files", "lib", "test", "examples", "docs", "package*", "README.md", "CHANGELOG.md");
  const trials = [];
  for (const path of paths.split("\n")) {
    const before = first.read(path);
    const marks = [];
    for (const project of projects) {
      project.write({ [path]: `${before}\nthrow new Error("broken");\n` });
      marks.push((await project.must("resume", "--json")).json.items.map(({ standing }) => standing === "stale"));
    }
    for (const [index, [feature]] of FEATURES.entries()) {
      const { status } = spawnSync(process.execPath, [`test/${feature}.test.js`], { cwd: first.root, env: first.env });
      trials.push({ fails: status !== 0, marks: marks.map((ofProject) => ofProject[index]) });
    }
    for (const project of projects) project.write({ [path]: before });
  }
  return trials;
}

function shareRow(work, part, whole, budget) {
  const percent = Math.round((100 * part.length) / whole.length);
  const measured = `${percent}% (${part.length} of ${whole.length})`;
  return { work, budget: budget === undefined ? "none" : `${budget}%`, measured, met: !(percent > budget) };
}

export function measure() {
  return inScratchFolder(async (folder) => {
    const traced = await scriptedTask(folder, "traced", {});
    const untraced = await scriptedTask(folder, "untraced", { ".handoff/config.json": '{ "trace": false }' });
    const trials = await breakEachFile([traced.project, untraced.project]);
    const whileOpen = bytesShown(traced.project);
    const commands = await traced.finish();
    return [
      limitRow("Commands an item", +(commands / FEATURES.length).toFixed(1), 3.5, ""),
      limitRow("Shown to a reviewer, before `finish`", whileOpen, 20_000, " bytes"),
      limitRow("Shown to a reviewer, after `finish`", bytesShown(traced.project), 20_000, " bytes"),
      ...["", ', with `"trace": false`'].flatMap((label, side) => {
        const [marked, failing] = [trials.filter(({ marks }) => marks[side]), trials.filter(({ fails }) => fails)];
        return [
          shareRow(
            `Needless stale marks${label}`,
            marked.filter(({ fails }) => !fails),
            marked,
            side ? undefined : 15,
          ),
          shareRow(
            `Missed stale marks${label}`,
            failing.filter(({ marks }) => !marks[side]),
            failing,
            0,
          ),
        ];
      }),
    ];
  });
}
