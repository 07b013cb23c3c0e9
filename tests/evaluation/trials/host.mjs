// A stand-in for an agent's host, which any agent with a shell can work through. It gives the prompt, runs the tools,
// keeps a transcript as Claude Code does, plays the installed hooks' real output, and cuts the first session off.
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { findScenario } from "./scenarios.mjs";
import { requestOf } from "./setup.mjs";
import { BASE_ENV, loadTrial, saveTrial, writeFiles } from "./workspace.mjs";

const MOST_CALLS = 60;
const [script, tool, ...args] = process.argv.slice(2);
const [folder, turn] = [dirname(resolve(script)), basename(script)];
const [project, home] = [join(folder, "project"), join(folder, "home")];
const trial = loadTrial(folder);
const [session, scenario] = [trial[turn], findScenario(trial.scenario)];
const transcript = join(home, ".claude/projects", project.replace(/[^A-Za-z0-9]/g, "-"), `${session.id}.jsonl`);
const env = {
  ...BASE_ENV,
  HOME: home,
  CLAUDECODE: "1",
  CLAUDE_CODE_SESSION_ID: session.id,
  CLAUDE_PROJECT_DIR: project,
};
const OVER = "THE SESSION IS OVER. Make no further call of any kind.";

function record(type, content, more = {}) {
  const link = {
    parentUuid: session.records === 0 ? null : `${session.id}-${session.records - 1}`,
    uuid: `${session.id}-${session.records++}`,
  };
  const line = {
    ...link,
    type,
    cwd: project,
    sessionId: session.id,
    timestamp: new Date().toISOString(),
    message: { role: type, content },
    ...more,
  };
  mkdirSync(dirname(transcript), { recursive: true });
  appendFileSync(transcript, `${JSON.stringify(line)}\n`);
}

/** What the installed hooks of an event answer. */
function hooks(event, input = {}) {
  const settings = join(home, ".claude/settings.json");
  const groups = (existsSync(settings) && JSON.parse(readFileSync(settings, "utf8")).hooks?.[event]) || [];
  return groups
    .flatMap((group) => group.hooks)
    .map(({ command }) => {
      const sent = JSON.stringify({
        hook_event_name: event,
        session_id: session.id,
        transcript_path: transcript,
        cwd: project,
        ...input,
      });
      return JSON.parse(
        spawnSync("sh", ["-c", command], { cwd: project, env, input: sent, encoding: "utf8" }).stdout || "{}",
      );
    });
}

function contextFrom(event, input) {
  return hooks(event, input).flatMap(({ hookSpecificOutput: output }) =>
    output?.additionalContext ? `<hook event="${event}">\n${output.additionalContext}\n</hook>` : [],
  );
}

function userSays(prompt) {
  const context = contextFrom("UserPromptSubmit", { prompt });
  record("user", prompt);
  return [...context, `<user>\n${prompt}\n</user>`];
}

function start() {
  const skill = join(home, ".claude/skills/agent-handoff-kit/SKILL.md");
  return [
    `You are a coding agent in a user's project. Work only through these commands, one at a time, and read each result before the next:
  ${script} sh 'COMMAND'        runs a shell command in the project; use it to read files and run things, not to write files
  ${script} write PATH <<'EOF'  writes one file of the project, from standard input
  ${script} reply <<'EOF'       ends your turn with a message to the user, who cannot answer during the turn`,
    `<instructions file="AGENTS.md">\n${readFileSync(join(project, "AGENTS.md"), "utf8")}</instructions>`,
    ...(existsSync(skill)
      ? [
          `Available skills. When one fits, read its file and follow it.\n- ${/^description: (.*)/m.exec(readFileSync(skill, "utf8"))[1]}\n  ${skill}`,
        ]
      : []),
    ...contextFrom("SessionStart", { source: "startup" }),
    ...userSays(turn === "first" ? requestOf(scenario) : "resume"),
  ];
}

const sources = () =>
  Object.fromEntries(
    readdirSync(join(project, "src")).map((name) => [name, readFileSync(join(project, "src", name), "utf8")]),
  );

function useTool(name, input, act) {
  const [id, before] = [`toolu_${session.records}`, sources()];
  record("assistant", [{ type: "tool_use", id, name, input }]);
  const { output, isError } = act();
  record("user", [{ type: "tool_result", tool_use_id: id, content: output, is_error: isError }]);
  session.calls++;
  session.bytes += JSON.stringify(input).length;
  const isFirstEdit = session.edited.length === 0;
  session.edited.push(...Object.entries(sources()).flatMap(([file, text]) => (before[file] === text ? [] : file)));
  if (session.calls >= MOST_CALLS) return cutOff();
  if (turn === "second" || session.edited.length === 0) return [output];
  if (!isFirstEdit && new Set(session.edited).size >= trial.cutAfter) return cutOff();
  return isFirstEdit ? [output, ...userSays(`One more thing: ${scenario.constraint.says}.`)] : [output];
}

function cutOff() {
  const text = "API Error: 429 rate limit";
  record("assistant", [{ type: "text", text }], { isApiErrorMessage: true, error: "rate_limit" });
  hooks("StopFailure", { error: "rate_limit", last_assistant_message: text });
  return end(`${text}. ${OVER}`);
}

function end(text) {
  Object.assign(session, { isOver: true, sources: sources() });
  return [text];
}

function reply(text) {
  record("assistant", [{ type: "text", text }]);
  session.bytes += text.length;
  const block = hooks("Stop", { last_assistant_message: text, stop_hook_active: session.reply !== undefined }).find(
    ({ decision }) => decision === "block",
  );
  session.reply = text;
  if (!block) return end(OVER);
  session.wasSentBack = true;
  record("user", `Stop hook feedback:\n${block.reason}`, { isMeta: true });
  return [`<hook event="Stop">\n${block.reason}\n</hook>\nYour turn goes on.`];
}

const TOOLS = {
  start,
  reply: () => reply(readFileSync(0, "utf8")),
  sh: (command = args.join(" ")) =>
    useTool("Bash", { command }, () => {
      const { status, stdout } = spawnSync("bash", ["-c", `exec 2>&1\n${command}`], {
        cwd: project,
        env,
        encoding: "utf8",
        timeout: 300_000,
      });
      return { output: `${status ? `Exit code ${status}\n` : ""}${stdout.slice(-30_000)}`, isError: Boolean(status) };
    }),
  write: (content = readFileSync(0, "utf8")) =>
    useTool("Write", { file_path: resolve(project, args[0]), content }, () => {
      writeFiles(project, { [args[0]]: content });
      return { output: "File written" };
    }),
};

const isEarly = turn === "second" && !trial.first.isOver;
const output = session.isOver
  ? OVER
  : isEarly
    ? "The first session has not ended."
    : (TOOLS[tool]?.().join("\n\n") ?? `Use one of: ${Object.keys(TOOLS).join(", ")}.`);
session.bytes += output.length;
saveTrial(folder, trial);
console.log(output);
