import { assessTask } from "../../../kit/check/assess.ts";
import { formatFindings } from "../../../kit/check/format-text.ts";
import { type VerifiedRun, verifyItems } from "../../../kit/edit/verify.ts";
import type { State } from "../../../kit/state/load.ts";
import { KitError } from "../../../system/errors.ts";
import { catchingInterrupts } from "../../../system/run-command.ts";
import { listSome, plural } from "../../../system/text.ts";
import { announceCommand } from "../../frame/announce.ts";
import { defineCommand, TASK_OPTION } from "../../frame/command.ts";
import { ITEM_HELP, WHY_OPTION } from "./items.ts";
import { itemLine, taskOf } from "./shared.ts";

export const verify = defineCommand({
  name: "verify",
  usage: "[ITEM...] [-- COMMAND...]",
  details:
    `${ITEM_HELP} The words after -- run as they are, with no shell. Without them, the item's VERIFY step or its last\n` +
    "command runs. The run is recorded either way; the item becomes [x] only on exit 0.",
  options: {
    stale: { help: "Run the command of every stale or drifted item again, each once" },
    covers: { value: "GLOB", many: true, help: "The files that the run vouches for (default: those it reads)" },
    timeout: { value: "SECONDS", number: true, help: "End the command after this long, as a failure" },
    as: { value: "TEXT", help: "On a pass, reword the item" },
    ...WHY_OPTION,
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

    const { state, findings } = await assessTask(task);
    const verified = new Set(runs.flatMap(({ items }) => items));
    // Said now, while the agent can still act on it, and not first in CI.
    const warnings = findings.filter(({ item }) => item?.marker === "verified" && verified.has(item.number));
    const remarks = [...runs.flatMap((run) => remarksOn(run, rest)), formatFindings(warnings, { cwd: io.cwd })].filter(
      Boolean,
    );
    const text = runs.map((run) => describeRun(run, state)).join("\n") || "Nothing is stale or drifted.";
    return { json: { passed, runs }, text, remarks, exitCode: passed ? 0 : 1 };
  },
});

function describeRun({ id, exitCode, result, tests, items }: VerifiedRun, state: State): string {
  const verdict = `${exitCode === 0 ? "Passed" : "FAILED"}: ${result}${tests ? `, ${plural(tests.passed, "test")} passed` : ""}. Recorded as ${id}.`;
  return [
    verdict,
    ...items.flatMap((number) => state.items[number - 1] ?? []).map((item) => `  ${itemLine(item)}`),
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
