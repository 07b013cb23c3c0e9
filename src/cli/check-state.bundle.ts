import { resolve } from "node:path";
import { type CheckRequest, type CheckResult, checkState } from "../kit/check/check-state.ts";
import { formatGithub, formatSarif } from "../kit/check/format-ci.ts";
import { formatText } from "../kit/check/format-text.ts";
import { toReport } from "../kit/check/report.ts";
import { findRule } from "../kit/check/settings.ts";
import { packageVersion } from "../system/package.ts";
import { UNCONFINED_OPTION } from "./frame/announce.ts";
import { type CommandOutput, defineCommand } from "./frame/command.ts";
import { execute, reportingErrors } from "./frame/execute.ts";
import { type Io, processIo } from "./frame/io.ts";

const FORMATS = ["text", "json", "github", "sarif"] as const;

const command = defineCommand({
  name: "check-state",
  usage: "[PATH]",
  details:
    "Exit 0: no errors. Exit 1: errors, or with --strict warnings. Exit 2: bad usage, unreadable input or no state files.",
  options: {
    strict: { help: "Fail on warnings too. Use this in CI" },
    fresh: { help: "Count evidence as stale if any code changed, not only covered code" },
    rerun: { help: "Run each cited command again, and fail if a pass does not repeat" },
    prove: { help: "Like --rerun, and also run each without the change, with the old tests, and with breaks" },
    ...UNCONFINED_OPTION,
    "require-proof": { help: "Fail for an [x] that is only passed, attested or waived" },
    "require-done": { help: "Fail while any item is open" },
    timeout: { value: "SECONDS", number: true, help: "With --rerun or --prove, how long each command may take" },
    fix: { help: "Resolve merge conflicts, renumber duplicate ids, and lower failing claims to [~]" },
    task: { value: "NAME", help: "Check one task instead of all" },
    base: { value: "REF", help: "Compare with this commit (default in CI: the pull request's base)" },
    "allow-missing": { help: "Pass if there are no state files" },
    format: { value: "FORMAT", choices: FORMATS, help: "How to print the findings" },
    explain: { value: "RULE", help: "Describe a rule, with examples" },
    selfcheck: { help: "Run every rule on its examples, to test this install" },
    version: { help: "Print the version" },
  },
  async run({ args: [path = "."], options, io }) {
    if (options.version) return { json: { version: packageVersion() }, text: packageVersion() };
    if (options.explain !== undefined) return (await loadExtras()).explain(findRule(options.explain));
    if (options.selfcheck) return (await loadExtras()).runSelfcheck();

    const { task, strict, fresh, base } = options;
    const request: CheckRequest = {
      path: resolve(io.cwd, path),
      task,
      strict,
      fresh,
      base,
      allowMissing: options["allow-missing"],
      required: { proof: options["require-proof"], done: options["require-done"] },
      env: io.env,
    };
    const remarks = options.fix ? await (await loadExtras()).fixAll(request) : [];
    const checked =
      options.rerun || options.prove
        ? await (await loadExtras()).checkWithRerun(request, options, io)
        : await checkState(request);
    // Reading the diff's tests takes a parser, so it is left out where the task's own runs have done it.
    const isForCi = options.format === "github" || options.format === "sarif";
    const readsChange =
      isForCi ||
      (checked.base && !checked.assessments[0]) ||
      checked.assessments.some(({ areTestsUnjudged }) => areTestsUnjudged);
    const result = readsChange
      ? await (await loadExtras()).withChange(checked, request, options, io, remarks)
      : checked;
    const json = toReport(result);
    return { json, ...(await render(result, options.format ?? "text", io)), remarks, exitCode: result.ok ? 0 : 1 };
  },
});

function loadExtras(): Promise<typeof import("./check-state-extras.bundle.ts")> {
  return import("./check-state-extras.bundle.ts");
}

async function render(
  result: CheckResult,
  format: (typeof FORMATS)[number],
  io: Io,
): Promise<Pick<CommandOutput, "text" | "isStyled">> {
  if (format === "json") return { text: JSON.stringify(toReport(result), null, 2) };
  if (format !== "text") return { text: format === "github" ? formatGithub(result) : formatSarif(result) };
  // Loading picocolors sets up `process.stdout`, which is slow.
  const colors = io.hasColor() ? (await import("picocolors")).default.createColors(true) : undefined;
  return { text: formatText(result, { cwd: io.cwd, colors }), isStyled: true };
}

export function main(argv: string[], io: Io = processIo()): Promise<number> {
  const label = { title: "check-state", summary: "Check that a task's state files are complete and honest." };
  return reportingErrors(argv, io, () => execute(command, label, argv, io));
}
