import { waitingNotices } from "../../backend/handoff-records/notices.ts";
import { unsavedForTask, unsavedWithoutTask } from "../../hosts/unsaved/announce.ts";
import { buildBrief, DEFAULT_BUDGET } from "../../kit/brief/brief.ts";
import { findProject } from "../../kit/state/find.ts";
import { selectTask } from "../../kit/state/select.ts";
import { isKitError, KitError } from "../../system/errors.ts";
import { type Command, defineCommand, TASK_OPTION } from "../frame/command.ts";

export const commands: Command[] = [
  defineCommand({
    name: "resume",
    details:
      "It reads the state files, git and the last agent's session, changes nothing, and runs no command from them.",
    options: {
      budget: { value: "BYTES", number: true, help: `The most that the brief may take (default ${DEFAULT_BUDGET})` },
      ...TASK_OPTION,
    },
    async run({ options, io }) {
      const notices = await waitingNotices(io);
      try {
        const task = selectTask({ cwd: io.cwd, task: options.task, env: io.env });
        const brief = await buildBrief(task, {
          budget: options.budget,
          notices,
          unsaved: (state, uncommitted) => unsavedForTask(state, io, uncommitted),
        });
        return { json: brief, text: brief.text };
      } catch (error) {
        if (!isKitError(error)) throw error;
        const hasNoTask = error.code === "not_found" || error.code === "ambiguous";
        const budget = Math.floor(options.budget ?? DEFAULT_BUDGET);
        const work = hasNoTask ? await unsavedWithoutTask(findProject(io.cwd), io, budget) : undefined;
        const json = work && JSON.stringify({ text: work.text, unsaved: work.account }, null, 2);
        if (work) io.stdout(options.json ? `${json}\n` : work.text);
        const advice =
          work?.hasTranscript && error.code === "not_found"
            ? ["To carry on with the unsaved work above, run its `recover` command instead."]
            : [];
        // A receiver may have no state files until it has taken the handoff.
        throw new KitError(error.code, [error.message, ...advice, ...notices].join("\n"));
      }
    },
  }),
];
