import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import picocolors from "picocolors";
import { KitError } from "../../../system/errors.ts";
import { git } from "../../../system/git.ts";
import { launcherPath } from "../../../system/package.ts";
import { runCommand } from "../../../system/run-command.ts";
import { shellJoin } from "../../../system/text.ts";
import { defineCommand } from "../../frame/command.ts";

interface Scene {
  caption: string;
  /** A change to a file, made by hand before the commands run. */
  edit?: [file: string, from: string, to: string];
  commands: string[][];
  /** What the commands must exit with. */
  exitCode?: number;
}

const PROJECT = {
  "total.js": "module.exports = (prices) => 0;\n",
  "check.js":
    'const total = require("./total.js")([2, 3]);\nconsole.log("total of 2 and 3:", total);\nprocess.exitCode = total === 5 ? 0 : 1;\n',
};

const STORY: Scene[] = [
  {
    caption: "An agent starts a task.",
    commands: [
      ["agent-handoff", "init", "--goal", "Add up a shopping cart", "--next", "Make check.js pass", "--no-pointer"],
      ["agent-handoff", "add", "Prices add up", "--verify", "node check.js"],
      ["agent-handoff", "add", "Discounts apply"],
    ],
  },
  {
    caption: "It writes total.js. Only a passing run makes the item [x].",
    edit: ["total.js", "0", "prices.reduce((a, b) => a + b)"],
    commands: [
      ["agent-handoff", "verify", "1"],
      ["check-state", "--strict"],
    ],
  },
  {
    caption: "Later it breaks total.js. The old pass no longer counts.",
    edit: ["total.js", "a + b", "a * b"],
    commands: [["check-state", "--strict"]],
    exitCode: 1,
  },
  {
    caption: "It also ticks the second item by hand, and runs out of context. The next agent is not fooled.",
    edit: ["TASK_STATE.md", "- [ ] Discounts", "- [x] Discounts"],
    commands: [["agent-handoff", "resume"]],
  },
  {
    caption: "It mends the code, runs the check again, and takes back the false claim.",
    edit: ["total.js", "a * b", "b + a"],
    commands: [
      ["agent-handoff", "verify", "--stale"],
      ["agent-handoff", "done", "2", "--step", "try a cart with a coupon"],
      ["check-state", "--strict"],
    ],
  },
];

export const demo = defineCommand({
  name: "demo",
  details: "It runs the real commands in a temporary repository, and removes it afterwards.",
  options: {},
  async run({ options, io }) {
    const colors = picocolors.createColors(io.hasColor());
    const show = options.json ? () => {} : io.stdout;
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "agent-handoff-demo-")));
    // The user's own task name or pull request has no place in the story.
    const inherited = Object.entries(io.env).filter(
      ([name]) => !/^(?:AGENT_HANDOFF_TASK|GITHUB_BASE_REF|CI_MERGE|GIT_)/.test(name),
    );
    const env = { ...Object.fromEntries(inherited), FORCE_COLOR: io.hasColor() ? "1" : "0" };
    const steps: { command: string; exitCode: number; output: string }[] = [];
    try {
      for (const [name, content] of Object.entries(PROJECT)) writeFileSync(join(folder, name), content);
      await git(folder, ["init", "--quiet"]);
      for (const { caption, edit, commands, exitCode: expected = 0 } of STORY) {
        show(`${colors.cyan(`# ${caption}`)}\n`);
        if (edit)
          writeFileSync(join(folder, edit[0]), readFileSync(join(folder, edit[0]), "utf8").replace(edit[1], edit[2]));
        for (const [program = "", ...args] of commands) {
          const command = shellJoin([program, ...args]);
          show(`${colors.bold(`$ ${command}`)}\n`);
          const { exitCode, tail } = await runCommand({
            command: [process.execPath, launcherPath(program), ...args],
            cwd: folder,
            env,
            onOutput: show,
          });
          steps.push({ command, exitCode, output: tail });
          if (exitCode !== expected)
            throw new KitError(
              "failed",
              `\`${command}\` exited ${exitCode}, not ${expected}. Try \`check-state --selfcheck\`.`,
            );
        }
        show("\n");
      }
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
    return { json: { steps }, text: "To start in your own project: agent-handoff init --goal TEXT" };
  },
});
