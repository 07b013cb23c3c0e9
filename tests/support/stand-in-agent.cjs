// Plays a script in the headless output format of Claude Code or Codex. Tests use it through stand-in.ts.
// It is started hundreds of times, so it is CommonJS, and loads no streams or processes until a step needs them.
const { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const { dirname, join, resolve } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");

const randomUUID = () => "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => Math.random().toString(16)[2]);
const print = (event) => writeFileSync(1, `${JSON.stringify(event)}\n`);

const [folder, host, ...args] = process.argv.slice(2);
if (args.includes("--version")) {
  console.log(`0.0.0 (stand-in for ${host})`);
  process.exit(0);
}

const resume = /(?:--resume=| resume )(\S+)/.exec(args.join(" "))?.[1];
const sessionId = resume ?? randomUUID();

const FORMATS = {
  claude: {
    start: () => print({ type: "system", subtype: "init", session_id: sessionId }),
    say: (reply) => print({ type: "assistant", message: { content: [{ type: "text", text: reply }] } }),
    edit(file_path, isRefused) {
      const id = randomUUID();
      print({
        type: "assistant",
        message: { content: [{ type: "tool_use", id, name: "Write", input: { file_path } }] },
      });
      print({ type: "user", message: { content: [{ type: "tool_result", tool_use_id: id, is_error: isRefused }] } });
    },
    end({ reply, error, refused }, { inputTokens, outputTokens, costUsd }) {
      print({
        type: "result",
        subtype: "success",
        is_error: error !== undefined,
        result: error ?? reply,
        session_id: sessionId,
        total_cost_usd: costUsd,
        modelUsage: { "stand-in": { inputTokens, outputTokens, costUSD: costUsd } },
        permission_denials: refused,
      });
    },
  },
  codex: {
    start: () => print({ type: "thread.started", thread_id: sessionId }),
    say: (reply) => print({ type: "item.completed", item: { type: "agent_message", text: reply } }),
    edit(path, isRefused) {
      const item = { type: "file_change", changes: [{ path }], status: isRefused ? "failed" : "completed" };
      print({ type: "item.completed", item });
    },
    end({ error }, { inputTokens, outputTokens }) {
      if (error !== undefined) print({ type: "turn.failed", error: { message: error } });
      else print({ type: "turn.completed", usage: { input_tokens: inputTokens, output_tokens: outputTokens } });
    },
  },
};

/** Creating a folder is atomic, so runs that start together get different numbers. */
function claimRunNumber() {
  for (let number = 0; ; number++) {
    try {
      mkdirSync(join(folder, "runs", String(number)));
      return number;
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
    }
  }
}

/** Both hosts report a session's running total. */
function addToSessionTotal(usage) {
  const file = join(folder, `usage-${sessionId}.jsonl`);
  appendFileSync(file, `${JSON.stringify(usage)}\n`);
  const runs = readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
  return Object.fromEntries(Object.keys(usage).map((key) => [key, runs.reduce((sum, run) => sum + run[key], 0)]));
}

const number = claimRunNumber();
const record = { host, args, resume, sessionId, cwd: process.cwd(), env: process.env, pid: process.pid, commands: [] };
function save(changes) {
  const file = join(folder, "runs", String(number), "run.json");
  writeFileSync(`${file}.new`, JSON.stringify(Object.assign(record, changes)));
  renameSync(`${file}.new`, file);
}

const format = FORMATS[host];
const turn = { reply: "", error: undefined, refused: [] };
const usage = { inputTokens: 100, outputTokens: 10, costUsd: 0.01 };

/** By the first key of a step. */
const ACTIONS = {
  say({ say }) {
    turn.reply = say;
    format.say(say);
  },
  write({ write, content }) {
    mkdirSync(dirname(resolve(write)), { recursive: true });
    writeFileSync(write, content);
    format.edit(resolve(write), false);
  },
  refuse({ refuse }) {
    turn.refused.push({ tool_name: "Write", tool_input: { file_path: resolve(refuse) } });
    format.edit(resolve(refuse), true);
  },
  refuseCommand: ({ refuseCommand: command }) => turn.refused.push({ tool_name: "Bash", tool_input: { command } }),
  run({ run }) {
    const { status, stdout, stderr } = require("node:child_process").spawnSync(run, { shell: true, encoding: "utf8" });
    save({ commands: [...record.commands, { exitCode: status, stdout, stderr }] });
  },
  async waitFor({ waitFor }) {
    while (!existsSync(waitFor) && existsSync(folder)) await sleep(20);
  },
  async hang({ ignoreSigterm }) {
    if (ignoreSigterm) process.on("SIGTERM", () => {});
    // In a process group of its own, as the hosts' shell commands are. Both end once the test's folder is gone.
    const child = require("node:child_process").spawn("sh", ["-c", 'while [ -d "$0" ]; do sleep 1; done', folder], {
      detached: true,
      stdio: "ignore",
    });
    save({ childPid: child.pid });
    while (existsSync(folder)) await sleep(200);
    process.exit(1);
  },
  linger() {
    format.end(turn, usage);
    return ACTIONS.hang({});
  },
  fail({ fail }) {
    turn.error = fail;
  },
  crash({ crash, exitCode = 1 }) {
    console.error(crash);
    process.exit(exitCode);
  },
  usage: (step) => Object.assign(usage, step.usage),
};

save({ prompt: readFileSync(0, "utf8") });
format.start();
const scripts = JSON.parse(readFileSync(join(folder, "scripts.json"), "utf8"));
const script = scripts[number] ?? scripts.at(-1);
const fits = ({ when, told = "", host: wanted = host }) =>
  when !== undefined && record.prompt.startsWith(when) && record.prompt.includes(told) && wanted === host;

async function play(steps) {
  for (const step of steps) await ACTIONS[Object.keys(step)[0]](step);
  format.end(turn, addToSessionTotal(usage));
  process.exitCode = turn.error === undefined ? 0 : 1;
}

play(script.find(fits)?.steps ?? script.filter(({ steps }) => !steps));
