import { type Assessment, assessState } from "../../../kit/check/assess.ts";
import { formatFindings, formatSummary } from "../../../kit/check/format-text.ts";
import { reportFinding } from "../../../kit/check/report.ts";
import { needsMending, summariseTask } from "../../../kit/check/task-view.ts";
import { applyCheckpoint, type Checkpoint } from "../../../kit/edit/checkpoint.ts";
import { addDecision } from "../../../kit/edit/decide.ts";
import { editTask } from "../../../kit/edit/draft.ts";
import { finishTask } from "../../../kit/edit/finish.ts";
import { finaliseHandoff } from "../../../kit/edit/handoff.ts";
import { initTask, rootForNewTask, type StartedTask } from "../../../kit/edit/init.ts";
import { addNote } from "../../../kit/edit/note.ts";
import { findProject, type Task } from "../../../kit/state/find.ts";
import { describeItem } from "../../../kit/state/find-item.ts";
import { loadState } from "../../../kit/state/load.ts";
import { countMarkers } from "../../../kit/state/model.ts";
import { usualChecks } from "../../../proof/usual-check.ts";
import { KitError } from "../../../system/errors.ts";
import { relativePath } from "../../../system/files.ts";
import { redactSecrets } from "../../../system/secrets/redact.ts";
import { listSome, oneLine, plural, shellJoin, shellQuote } from "../../../system/text.ts";
import { defineCommand, type Invocation, type OptionValues, TASK_OPTION } from "../../frame/command.ts";
import type { Io } from "../../frame/io.ts";
import { lines, paragraphs } from "../layout.ts";
import { describeImport, loadPlan, PLAN_FORMATS, planRemarks } from "./plan-option.ts";
import { authorOf, itemJson, taskOf } from "./shared.ts";
import { describeVerification, verifyLive } from "./verify.ts";

const PLAN_OPTIONS = {
  request: { value: "TEXT", help: "Keep the user's request in their own words" },
  setup: { value: "CMD", holds: "command", help: "The command that readies a fresh checkout, such as npm ci" },
  check: { value: "CMD", holds: "command", help: "The check of every item that names none, run in the project's root" },
  next: { value: "TEXT", help: "The one concrete action to take next" },
  in: { value: "TEXT", many: true, help: "Add to what is in scope" },
  out: { value: "TEXT", many: true, help: "Add to what is out of scope" },
} as const;

const CHECKPOINT_OPTIONS = {
  ...PLAN_OPTIONS,
  phase: { value: "TEXT", help: "Where the work stands" },
  blocker: { value: "TEXT", many: true, help: "Add a blocker, dated today" },
  unblock: { value: "TEXT", holds: "name", many: true, help: "Remove the blocker that holds this text" },
  "dead-end": { value: "TEXT", many: true, help: "Something that was tried and failed, and why" },
  "do-not": { value: "TEXT", many: true, help: "Something that a successor must not do" },
  remove: {
    value: "TEXT",
    holds: "name",
    many: true,
    help: "Remove the Do NOT, dead end or note that holds this text",
  },
  goal: { value: "TEXT", help: "Replace the goal" },
  ...TASK_OPTION,
} as const;

/** `unsaved` tells of a cut-off session's work, which the new task must not hide. Paths are from the caller's folder. */
async function startTask<Started extends StartedTask>(io: Io, start: () => Promise<Started>) {
  const { lookBeforeInit } = await import("../../../hosts/unsaved/before-init.bundle.ts");
  const keepCutOffWork = await lookBeforeInit(io.cwd, io.env);
  const started = await start();
  const { goal = "", lastUpdated = "" } = loadState(started.task);
  const [created = [], kept = [], pointers = []] = [started.created, started.kept, started.pointers].map((paths) =>
    paths.map((path) => relativePath(io.cwd, path)),
  );
  return { ...started, created, kept, pointers, goal, unsaved: keepCutOffWork(started.task, lastUpdated) };
}

export const init = defineCommand({
  name: "init",
  details: `It never overwrites a file, and needs --goal or --from.\n${PLAN_FORMATS}`,
  options: {
    goal: { value: "TEXT", help: "What will be true when the task is done" },
    from: { value: "FILE", holds: "name", help: "Take the goal and the items from a plan (- for standard input)" },
    ...PLAN_OPTIONS,
    task: { value: "NAME", holds: "name", help: "Keep this task beside others, in .handoff/tasks/NAME" },
    "no-pointer": { help: "Leave AGENTS.md, CLAUDE.md and .gitattributes as they are" },
  },
  async run(invocation) {
    const { options, io } = invocation;
    const { from, check, task: name = io.env.AGENT_HANDOFF_TASK || undefined } = options;
    const plan = from === undefined ? undefined : await loadPlan(from, io, rootForNewTask(io.cwd));
    const goal =
      options.goal ??
      plan?.goal ??
      (plan && `Carry out the plan that starts with "${oneLine(plan.items[0]?.text ?? "", 80)}"`);
    if (goal === undefined)
      throw new KitError("usage", "Missing --goal TEXT, or --from FILE. See `agent-handoff init --help`.");
    const [pointer, by] = [!options["no-pointer"], authorOf(io.env)];
    const { task, created, kept, pointers, isFolded, imported, unsaved } = await startTask(io, () =>
      initTask({ ...options, plan, cwd: io.cwd, goal, task: name, pointer, by }),
    );
    const [usual, other] = check ? [] : usualChecks(task.root, task.root, io.env).commands;
    const text = lines(
      `Created ${created.join(", ")}.`,
      kept.length > 0 && `Kept ${kept.join(", ")} as it was.`,
      pointers.length > 0 && `Added a pointer to ${pointers.join(" and ")}, so that any agent finds the task.`,
      isFolded && "Added a line to .gitattributes, so that pull requests fold the log.",
      imported && `${describeImport(imported)} Goal: ${oneLine(redactSecrets(goal), 100)}`,
      usual &&
        !other &&
        `To check every item with the project's tests: agent-handoff checkpoint --check ${shellQuote(usual)}`,
      `Next: agent-handoff ${plan ? "resume" : `add TEXT${check ? "" : " --verify COMMAND"}`}${task.name ? ` --task ${task.name}` : ""}`,
      unsaved && `\n${unsaved.trimEnd()}`,
    );
    return {
      json: { task: task.name ?? null, created, kept, pointers, unsaved, items: imported?.added.map(itemJson) },
      text,
      remarks: plan && planRemarks(plan),
    };
  },
});

export const decide = defineCommand({
  name: "decide",
  usage: "<TEXT>",
  options: {
    why: { value: "TEXT", required: true, help: "The reason" },
    alternatives: { value: "TEXT", help: "What else was considered" },
    supersedes: { value: "ID", help: "The decision that this one replaces" },
    ...TASK_OPTION,
  },
  async run(invocation) {
    const decision = { ...invocation.options, text: invocation.args[0] ?? "" };
    const id = await editTask(taskOf(invocation), (draft) => addDecision(draft, decision));
    return { json: { id }, text: `Recorded ${id}.` };
  },
});

export const note = defineCommand({
  name: "note",
  usage: "<TEXT>",
  details: "It goes into HANDOFF.md and into the brief. `checkpoint --remove TEXT` takes it out.",
  options: TASK_OPTION,
  async run(invocation) {
    const added = await editTask(taskOf(invocation), (draft) => addNote(draft, invocation.args[0] ?? ""));
    return { json: { added }, text: added ? "Noted." : "Already noted." };
  },
});

function summarise(assessment: Assessment, cwd: string): { json: object; text: string } {
  const { state, findings } = assessment;
  const summary = summariseTask(assessment);
  const toMend = findings.filter(needsMending);
  return {
    json: {
      counts: countMarkers(state.items),
      ...summary,
      findings: findings.map((finding) => reportFinding(finding, state.task.root)),
    },
    text: paragraphs(formatSummary(summary), formatFindings(toMend, { cwd })),
  };
}

const STARTS_TASK = "With no task, it starts one from the calling agent's session, or else from --goal.";

/** `opening` is what to say first, of a task that had to be started. */
async function taskToSave(
  invocation: Invocation<OptionValues<typeof CHECKPOINT_OPTIONS>>,
): Promise<{ task: Task; changes: Checkpoint; opening: string }> {
  const { options, io } = invocation;
  const { blocker: blockers, "dead-end": deadEnds, "do-not": doNot } = options;
  const changes = { ...options, blockers, deadEnds, doNot, by: authorOf(io.env) };
  if (findProject(io.cwd).tasks.length > 0) return { task: taskOf(invocation), changes, opening: "" };
  const { startFromSession } = await import("../../../hosts/recover/start-task.bundle.ts");
  const context = { cwd: io.cwd, env: io.env, remark: (text: string) => io.stderr(`${text}\n`) };
  const start = () => startFromSession(context, changes, options.task ?? (io.env.AGENT_HANDOFF_TASK || undefined));
  const { task, created, pointers, goal, unsaved = "" } = await startTask(io, start);
  const written = [...created, ...pointers].join(", ");
  return { task, changes, opening: `${unsaved}Started a task (${written}). Goal: ${oneLine(goal, 160)}\n` };
}

export const checkpoint = defineCommand({
  name: "checkpoint",
  details: STARTS_TASK,
  options: CHECKPOINT_OPTIONS,
  async run(invocation) {
    const { task, changes, opening } = await taskToSave(invocation);
    const { tree, unreadable, state } = await editTask(task, async (draft) => ({
      ...(await applyCheckpoint(draft, changes)),
      state: draft.state,
    }));
    // It is saved, so a repository that git refuses to read is a remark and no failure.
    const remarks = unreadable ? [unreadable] : [];
    const { json, text } = summarise(await assessState(state, { tree: Promise.resolve(tree) }), invocation.io.cwd);
    return { json, text: `${opening}Checkpoint saved. ${text}`, remarks };
  },
});

export const handoff = defineCommand({
  name: "handoff",
  details: `It always writes. An [x] that has an error is lowered to [~]. It exits 1 if errors remain,\nor if a check fails under --verify.\n${STARTS_TASK}`,
  options: {
    to: { value: "NAME", help: "Who takes over" },
    verify: { help: "Then run the checks of the stale items again" },
    ...CHECKPOINT_OPTIONS,
  },
  async run(invocation) {
    const { task, changes, opening } = await taskToSave(invocation);
    const { to } = invocation.options;
    // It is saved first, since a check may take longer than the agent has left.
    const saved = await finaliseHandoff(task, { ...changes, to });
    const { lowered } = saved;
    const verification = invocation.options.verify
      ? await verifyLive(task, invocation, { items: "only stale" })
      : undefined;
    const assessment = verification?.assessment ?? saved.assessment;
    const stale = [...assessment.beliefs].flatMap(([item, { standing }]) => (standing === "stale" ? [item] : []));
    const hasErrors = assessment.findings.some(({ severity }) => severity === "error");
    const ok = !hasErrors && verification?.passed !== false;
    const { json, text } = summarise(assessment, invocation.io.cwd);
    const said = lines(
      `${opening}Wrote ${relativePath(invocation.io.cwd, task.files.handoff)}${hasErrors ? ", but errors remain" : ""}.`,
      ...lowered.map((item) => `Lowered item ${describeItem(item)} to [~]: its evidence does not hold.`),
      ...(verification ? describeVerification(verification) : []),
      text,
    );
    return {
      json: {
        ok,
        lowered: lowered.map(({ number }) => number),
        stale: stale.map(({ number }) => number),
        runs: verification?.runs,
        notRun: verification?.notRun,
        ...json,
      },
      text: said,
      exitCode: ok ? 0 : 1,
    };
  },
});

export const finish = defineCommand({
  name: "finish",
  details:
    "The task must pass `check-state --strict`, and no open item's last run may have failed.\nIts files move to .handoff/archive, which is never resumed.",
  options: {
    abandon: { help: "Archive it as given up, whatever its findings" },
    merged: { help: "Archive it as it stood, if the default branch already has it" },
    ...TASK_OPTION,
  },
  async run(invocation) {
    const { abandon, merged } = invocation.options;
    const { archive, open, openInHandoff, ...finished } = await finishTask(taskOf(invocation), { abandon, merged });
    const folder = relativePath(invocation.io.cwd, archive);
    const left = finished.left.map((path) => relativePath(invocation.io.cwd, path));
    const boxes = openInHandoff.map(({ claim }) => redactSecrets(claim));
    const remarks = [
      open.length > 0 &&
        `${plural(open.length, "item")} went into the archive unverified: ${listSome(open.map(describeItem))}.`,
      boxes.length > 0 &&
        `HANDOFF.md had ${plural(boxes.length, "open box", "open boxes")}: ${listSome(boxes.map((box) => `"${oneLine(box, 60)}"`))}.`,
      left.length > 0 && `Left ${left.join(", ")} in place, as it may be the project's own. The archive has a copy.`,
    ].filter((remark) => remark !== false);
    const toAdd = finished.toAdd.map((path) => relativePath(invocation.io.cwd, path) || ".");
    const adding = toAdd.length > 0 ? `\nBefore you commit: ${shellJoin(["git", "add", "--", ...toAdd])}` : "";
    const text = `${abandon ? "Abandoned" : merged ? "Ended as it was merged" : "Finished"}. The task is archived in ${folder}.${adding}`;
    const json = { archive: folder, abandoned: abandon, open: open.map(itemJson), openInHandoff: boxes, left, toAdd };
    return { json, text, remarks };
  },
});
