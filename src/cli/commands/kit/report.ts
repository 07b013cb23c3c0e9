import { defineCommand } from "../../frame/command.ts";

export const report = defineCommand({
  name: "report",
  details:
    "It prints markdown for a pull request, and runs no command. It exits 0 whatever it reports; check-state is the gate.",
  options: {
    base: {
      value: "REF",
      help: "Report on the tasks changed since this commit (default in CI: the pull request's base)",
    },
    task: { value: "NAME", help: "Report on one task instead of all" },
  },
  async run({ options: { base, task }, io }) {
    const { reportOn } = await import("../../../kit/report/report.bundle.ts");
    const { review, markdown } = await reportOn({ path: io.cwd, base, task, env: io.env });
    return { json: review, text: markdown };
  },
});
