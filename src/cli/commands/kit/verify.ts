import { type Assessment, assessTask } from "../../../kit/check/assess.ts";
import { formatFindings } from "../../../kit/check/format-text.ts";
import { type VerifiedRun, verifyItems } from "../../../kit/edit/verify.ts";
import { describeGrade, gradeJson } from "../../../kit/evidence/grade.ts";
import { redactSecrets } from "../../../kit/text/redact.ts";
import { KitError } from "../../../system/errors.ts";
import { catchingInterrupts } from "../../../system/run-command.ts";
import { listSome, oneLine, plural } from "../../../system/text.ts";
import { announceCommand, announceTrial } from "../../frame/announce.ts";
import { defineCommand, TASK_OPTION } from "../../frame/command.ts";
import { ITEM_HELP } from "./items.ts";
import { itemJson, itemLine, taskOf } from "./shared.ts";

export const verify = defineCommand({
  name: "verify",
  usage: "[ITEM...] [-- COMMAND...]",
  details:
    `${ITEM_HELP} The words after -- run as they are, with no shell. Without them, the item's VERIFY step or its last\n` +
    "command runs. The run is recorded either way; the item becomes [x] only on a pass.",
  options: {
    stale: { help: "Run the command of every stale or drifted item again, each once" },
    covers: { value: "GLOB", many: true, help: "The files that the run vouches for (default: those it reads)" },
    timeout: { value: "SECONDS", number: true, help: "End the command after this long, as a failure" },
    prove: { help: "Also run it without the change and with the old tests, whatever the runner" },
    "no-prove": { help: "Make no extra runs" },
    as: { value: "TEXT", help: "On a pass, reword the item" },
    why: { value: "TEXT", help: "The reason for another check, or for changed tests; the reviewer sees it" },
    ...TASK_OPTION,
  },
  async run(invocation) {
    const { args, rest, options, io } = invocation;
    if (options.stale ? args.length + rest.length + options.covers.length > 0 || options.as : args.length === 0) {
      throw new KitError("usage", "Give either items (`verify 1 2 -- npm test`) or --stale by itself.");
    }
    const task = taskOf(invocation);
    let endsLine = true;
    const show = options.json ? io.stderr : io.stdout;
    const { passed, runs } = await catchingInterrupts((signal) =>
      verifyItems(task, {
        items: options.stale ? "stale" : args,
        command: rest.length > 0 ? rest : undefined,
        cwd: io.cwd,
        covers: options.covers,
        why: options.why,
        rewordAs: options.as,
        timeoutSeconds: options.timeout,
        prove: options.prove || (options["no-prove"] ? false : undefined),
        onTrial: (purpose) => {
          if (!endsLine) show("\n");
          endsLine = true;
          announceTrial(io, purpose);
        },
        env: io.env,
        signal,
        onStart: (command) => announceCommand(io, command),
        onOutput: (chunk) => {
          endsLine = chunk.at(-1) === 10;
          show(chunk);
        },
      }),
    );
    if (!endsLine) show("\n");

    const assessment = await assessTask(task);
    const verified = new Set(runs.flatMap(({ items }) => items));
    // Said now, while the agent can still act on it, and not first in CI.
    const warnings = assessment.findings.filter(
      ({ item, rule }) => item?.marker === "verified" && verified.has(item.number) && rule !== "evidence-unproven",
    );
    const remarks = [...runs.flatMap((run) => remarksOn(run, rest)), formatFindings(warnings, { cwd: io.cwd })].filter(
      Boolean,
    );
    const text = runs.map((run) => describeRun(run, assessment)).join("\n") || "Nothing is stale or drifted.";
    const items = assessment.state.items
      .filter(({ number }) => verified.has(number))
      .map((item) => ({ ...itemJson(item), ...gradeJson(assessment.beliefs.get(item)) }));
    return { json: { passed, runs, items }, text, remarks, exitCode: passed ? 0 : 1 };
  },
});

function describeRun({ id, passed, result, tests, items }: VerifiedRun, { state, beliefs }: Assessment): string {
  const verdict = `${passed ? "Passed" : "FAILED"}: ${result}${tests ? `, ${plural(tests.passed, "test")} passed` : ""}. Recorded as ${id}.`;
  return [
    verdict,
    ...items
      .flatMap((number) => state.items[number - 1] ?? [])
      .map((item) => {
        const belief = beliefs.get(item);
        return `  ${itemLine(item)}${belief?.grade ? ` (${oneLine(redactSecrets(describeGrade(belief)))})` : ""}`;
      }),
  ].join("\n");
}

function remarksOn({ changedByRun, exitCode }: VerifiedRun, words: string[]): string[] {
  const remarks: string[] = [];
  if (!changedByRun)
    remarks.push("This is not a git repository, so staleness is unknown: a later change to the code will not be seen.");
  else if (changedByRun.length > 0) {
    remarks.push(`The run changed ${listSome(changedByRun)}. If that is output, add it to .gitignore.`);
  }
  if (exitCode === 127 && /\s|=/.test(words[0] ?? ""))
    remarks.push("The words after -- run with no shell. For a shell line, use: -- sh -c 'LINE'");
  return remarks;
}
