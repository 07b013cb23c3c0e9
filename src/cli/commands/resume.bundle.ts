import { waitingNotices } from "../../backend/handoff-records/notices.ts";
import { buildBrief, DEFAULT_BUDGET } from "../../kit/brief/brief.ts";
import { selectTask } from "../../kit/state/select.ts";
import { isKitError, KitError } from "../../system/errors.ts";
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
      const notices = await waitingNotices(io);
      try {
        const task = selectTask({ cwd: io.cwd, task: options.task, env: io.env });
        const brief = await buildBrief(task, { budget: options.budget, notices });
        return { json: brief, text: brief.text };
      } catch (error) {
        // A receiver may have no state files until it has taken the handoff.
        throw isKitError(error) ? new KitError(error.code, [error.message, ...notices].join("\n")) : error;
      }
    },
  }),
];
