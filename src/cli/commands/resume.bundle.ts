import { buildBrief, DEFAULT_BUDGET } from "../../kit/brief/brief.ts";
import { selectTask } from "../../kit/state/select.ts";
import { type Command, defineCommand, TASK_OPTION } from "../frame/command.ts";

export const commands: Command[] = [
  defineCommand({
    name: "resume",
    details: "It reads the state files and git, changes nothing, and runs no command from the files.",
    options: {
      budget: { value: "BYTES", number: true, help: `The most that the brief may take (default ${DEFAULT_BUDGET})` },
      ...TASK_OPTION,
    },
    async run({ options, io }) {
      const task = selectTask({ cwd: io.cwd, task: options.task, env: io.env });
      const brief = await buildBrief(task, { budget: options.budget });
      return { json: brief, text: brief.text };
    },
  }),
];
