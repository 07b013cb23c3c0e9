import { expect, onTestFinished, test, vi } from "vitest";
import { isRunning } from "../../src/system/process-identity.ts";
import { commandLine, runCommand } from "../../src/system/run-command.ts";
import { plainProject, until } from "../support/scratch.ts";

const run = (command, more = {}, { root, env } = plainProject()) => runCommand({ command, cwd: root, env, ...more });

test.each([
  "false &> /dev/null",
  "false &>> log",
  "[[ a == b ]] && true",
  "sh -c 'false &> /dev/null'",
  ["sh", "-c", "false &> /dev/null"],
])("%j fails, as it does at a bash prompt", async (command) => expect((await run(command)).exitCode).toBe(1));

test("a list of words and its recorded line give a program the same arguments", async () => {
  const words = ["printf", "[%s]", "a b", "it's", "%OS%", "$HOME", "c:\\dir\\", "", "*"];
  for (const command of [words, commandLine(words)]) {
    expect((await run(command)).tail).toBe("[a b][it's][%OS%][$HOME][c:\\dir\\][][*]");
  }
});

test("a daemon is ended with the check that started it, and another check's is not", async () => {
  const daemon = "(setsid sleep 600 > /dev/null 2>&1 & echo $!)";
  const other = new AbortController();
  let said = "";
  const onOutput = (chunk) => {
    said += chunk;
  };
  const running = run(`${daemon}; sleep 600`, { signal: other.signal, onOutput });
  const othersDaemon = await until(() => Number(said));
  const own = Number((await run(`${daemon}; sleep 0.2`)).tail);
  expect([own, othersDaemon].map(isRunning)).toEqual([false, true]);
  other.abort();
  await running;
  expect(isRunning(othersDaemon)).toBe(false);
});

test("a command that never ends is timed out after half an hour", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const running = run("sleep 600");
  vi.advanceTimersByTime(1_799_000);
  expect(vi.getTimerCount()).toBe(1);
  vi.advanceTimersByTime(1000).useRealTimers();
  expect(await running).toMatchObject({ exitCode: 124, ending: "timed out" });
});
