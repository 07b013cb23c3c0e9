import type { Assessment } from "../../../kit/check/assess.ts";
import { formatFindings } from "../../../kit/check/format-text.ts";
import { type VerifiedRun, type VerifyRequest, type VerifyResult, verifyItems } from "../../../kit/edit/verify.ts";
import { describeGrade, gradeJson } from "../../../kit/evidence/grade.ts";
import { RUNNER_FILLER } from "../../../kit/evidence/write-entry.ts";
import type { Task } from "../../../kit/state/find.ts";
import { KitError } from "../../../system/errors.ts";
import { catchingInterrupts, Tail } from "../../../system/run-command.ts";
import { REDACTED, redactSecrets } from "../../../system/secrets/redact.ts";
import { firstFew, listSome, oneLine, plural, printable } from "../../../system/text.ts";
import { announceCommand, announceTrial, UNCONFINED_OPTION } from "../../frame/announce.ts";
import { defineCommand, TASK_OPTION } from "../../frame/command.ts";
import type { Io } from "../../frame/io.ts";
import { ITEM_HELP } from "./items.ts";
import { secretsOfChat } from "./secrets.ts";
import { itemJson, itemLine, taskOf } from "./shared.ts";

export const verify = defineCommand({
  name: "verify",
  usage: "[ITEM...] [-- COMMAND...]",
  details:
    `${ITEM_HELP} The words after -- run as they are, with no shell. Without them, the item's VERIFY step or its last\n` +
    "command runs. The run is recorded either way; the item becomes [x] only on a pass.",
  options: {
    all: { help: "Run every item's command, each once" },
    stale: { help: "Run the command of every stale or drifted item again, each once" },
    covers: {
      value: "GLOB",
      holds: "name",
      many: true,
      help: "The files that the run vouches for (default: those it reads)",
    },
    timeout: { value: "SECONDS", number: true, help: "End the command after this long, as a failure (default: 1800)" },
    test: { value: "TEXT", holds: "name", help: "A piece of the name of the test that proves this item" },
    prove: { help: "Make every extra run, however long they take" },
    "no-prove": { help: "Make no extra runs" },
    ...UNCONFINED_OPTION,
    as: { value: "TEXT", help: "On a pass, reword the item" },
    why: { value: "TEXT", help: "The reason for another check, or for changed tests; the reviewer sees it" },
    ...TASK_OPTION,
  },
  async run(invocation) {
    const { args, rest, options, io } = invocation;
    const isMisused = options.stale
      ? args.length + rest.length + options.covers.length > 0 || options.as || options.all
      : options.all
        ? args.length + options.covers.length > 0 || options.as
        : args.length === 0;
    if (isMisused)
      throw new KitError("usage", "Give either items (`verify 1 2 -- npm test`), or --all or --stale by itself.");
    if (options.test !== undefined && (args.length !== 1 || !options.test.trim()))
      throw new KitError("usage", "--test names one item's test: `verify 1 --test TEXT`.");
    const task = taskOf(invocation);
    const { passed, runs, notRun, assessment } = await verifyLive(task, invocation, {
      items: options.stale ? "stale" : options.all ? "all" : args,
      command: rest.length > 0 ? rest : undefined,
      covers: options.covers,
      why: options.why,
      rewordAs: options.as,
      test: options.test,
      unconfined: options.unconfined,
      timeoutSeconds: options.timeout,
      prove: options.prove || (options["no-prove"] ? false : undefined),
    });

    const verified = new Set(runs.flatMap(({ items }) => items));
    // Said now, while the agent can still act on it, and not first in CI. An item's own line gives its grade.
    const warnings = assessment.findings.filter(
      ({ item, rule }) =>
        item?.marker === "verified" && verified.has(item.number) && !["evidence-unproven", "waived"].includes(rule),
    );
    const remarks = [...runs.flatMap((run) => remarksOn(run, rest)), formatFindings(warnings, { cwd: io.cwd })].filter(
      Boolean,
    );
    const nothing = options.all ? "No item has a check to run." : "Nothing is stale or drifted.";
    const text = describeVerification({ runs, notRun, assessment }).join("\n") || nothing;
    const items = assessment.state.items
      .filter(({ number }) => verified.has(number))
      .map((item) => ({ ...itemJson(item), ...gradeJson(assessment.beliefs.get(item)) }));
    return { json: { passed, runs, notRun, items }, text, remarks, exitCode: passed ? 0 : 1 };
  },
});

const MOST_HELD_BYTES = 200_000;
const MOST_UNTESTED_SHOWN = 20;

/** A person sees each command's output as it runs. An agent pays for every line, and gets only that of a failure. */
export async function verifyLive(
  task: Task,
  { io, options }: { io: Io; options: { json?: boolean | undefined } },
  request: Omit<VerifyRequest, "env">,
): Promise<VerifyResult> {
  let endsLine = true;
  const show = options.json ? io.stderr : io.stdout;
  const endLine = (): void => {
    if (!endsLine) show("\n");
    endsLine = true;
  };
  const showNow = (chunk: Buffer): void => {
    if (chunk.length > 0) endsLine = chunk.at(-1) === 10;
    show(chunk);
  };
  const isWatched = io.isInteractive();
  let held = new Tail(MOST_HELD_BYTES);
  const secrets = await secretsOfChat(io);
  return catchingInterrupts((signal) =>
    verifyItems(task, {
      ...request,
      cwd: io.cwd,
      env: io.env,
      secrets,
      signal,
      onTrial: (purpose) => {
        if (!isWatched) return;
        endLine();
        announceTrial(io, purpose);
      },
      onStart: (command) => {
        endLine();
        announceCommand(io, command);
      },
      onOutput: (chunk) => (isWatched ? showNow(chunk) : held.add(chunk)),
      onEnd: ({ passed, tests, output }) => {
        if (!isWatched)
          showNow(Buffer.from(passed ? (tests ? "" : output) : tests?.failed ? failuresIn(held.text()) : held.text()));
        held = new Tail(MOST_HELD_BYTES);
      },
    }),
  ).finally(endLine);
}

const PASSING_TEST =
  /^\s*(?:ok \d+ |# Subtest: |TAP version |[✓✔√] |=== (?:RUN|PAUSE|CONT) |--- PASS: |PASS |test .* \.\.\. ok$|\S+::.* PASSED\b)/;

/** A red run without its passing tests, its timings and the stack frames of libraries. */
function failuresIn(output: string): string {
  const lines = output.split("\n").filter((line) => line.trim());
  const kept = lines.filter((line) => ![PASSING_TEST, RUNNER_FILLER].some((noise) => noise.test(printable(line))));
  if (lines.length - kept.length < 5) return output;
  return `${kept.join("\n")}\n[Without passing tests and library frames. The command by itself prints all.]\n`;
}

export function describeVerification({ runs, notRun, assessment }: Omit<VerifyResult, "passed">): string[] {
  return [...runs.map((run) => describeRun(run, assessment)), ...notRun.map(({ reason }) => `Not run: ${reason}`)];
}

function describeRun(
  { id, passed, result, tests, items, untested }: VerifiedRun,
  { state, beliefs }: Assessment,
): string {
  const verdict = `${passed ? "Passed" : "FAILED"}: ${result}${tests ? `, ${plural(tests.passed, "test")} passed` : ""}. Recorded as ${id}.`;
  return [
    verdict,
    ...items
      .flatMap((number) => state.items[number - 1] ?? [])
      .map((item) => {
        const belief = beliefs.get(item);
        return `  ${itemLine(item)}${belief?.grade ? ` (${oneLine(redactSecrets(describeGrade(belief)))})` : ""}`;
      }),
    ...(untested[0]
      ? [`No test holds ${untested.length > 1 ? "these lines" : "this line"}; add one that would notice:`]
      : []),
    ...firstFew(
      untested.map(({ file, line, change }) => oneLine(`${file}:${line}: ${change}`)),
      MOST_UNTESTED_SHOWN,
      "; --json lists them all",
    ).map((line) => `  ${line}`),
  ].join("\n");
}

function remarksOn({ command, changedByRun, exitCode, remarks: own }: VerifiedRun, words: string[]): string[] {
  const remarks = [...own];
  if (!changedByRun)
    remarks.push("This is not a git repository, so staleness is unknown: a later change to the code will not be seen.");
  else if (changedByRun.length > 0) {
    remarks.push(`The run changed ${listSome(changedByRun)}. If that is output, add it to .gitignore.`);
  }
  if (command.includes(REDACTED))
    remarks.push(`Its secret was not stored, so this check cannot be run again. Use: -- sh -c 'COMMAND "$NAME"'`);
  if (exitCode === 127 && /\s|=/.test(words[0] ?? ""))
    remarks.push("The words after -- run with no shell. For a shell line, use: -- sh -c 'LINE'");
  return remarks;
}
