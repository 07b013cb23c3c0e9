import { describe, expect, test } from "vitest";
import { COMMAND_SETS } from "../../src/cli/command-table.ts";
import { defineCommand } from "../../src/cli/frame/command.ts";
import { execute } from "../../src/cli/frame/execute.ts";
import { plainProject } from "../support/scratch.ts";

const options = {
  "allow-missing": { help: "" },
  "no-pointer": { help: "" },
  next: { value: "TEXT", help: "" },
  in: { value: "TEXT", many: true, help: "" },
  budget: { value: "BYTES", number: true, help: "" },
  format: { value: "FORMAT", choices: ["text", "json"], help: "" },
};

/** What the command is handed, or else what was printed. */
async function parse(argv, usage = "[PATH]") {
  let seen: unknown;
  const run = (invocation) => {
    seen = invocation;
    return {};
  };
  const io = { stdout: (text) => (seen ??= text) };
  await execute(defineCommand({ name: "try", usage, options, run }), { title: "try", summary: "Tries." }, argv, io);
  return seen;
}

describe("users' words arrive as typed", () => {
  test("a hyphenated flag does not swallow the next word", async () => {
    expect(await parse(["--allow-missing", "docs", "--no-pointer"])).toMatchObject({
      args: ["docs"],
      options: { "allow-missing": true, "no-pointer": true, json: false },
    });
  });

  test.each([
    "0123456",
    "1.10",
    "1e3",
    "--force push",
    "true",
    "",
    "-5",
    "a=b\nc",
    "- [x] done",
    "0x10",
    " ",
    "-",
    "---",
    "--a.b",
  ])("%j", async (text) => {
    expect(await parse([text, "--next", text, `--in=${text}`, "--in", "b"])).toMatchObject({
      args: [text],
      options: { next: text, in: [text, "b"] },
    });
  });

  test("words after -- are a command where one is expected, and arguments elsewhere", async () => {
    const withCommand = await parse(["1", "--", "npm", "--json"], "<ITEM...> [-- CMD...]");
    expect(withCommand).toMatchObject({ args: ["1"], rest: ["npm", "--json"], options: { json: false } });
    expect(await parse(["--", "--json"])).toMatchObject({ args: ["--json"], rest: [] });
  });
});

test.each([
  [["--nxet", "a"], "Did you mean --next?"],
  [["--next"], "--next needs a value"],
  [["--next", "--json"], "--next needs a value"],
  [["--next", "a", "--next", "b"], "give it once"],
  [["--budget", "lots"], "--budget needs a number"],
  [["--format", "xml"], "one of text, json"],
  [["--no-pointer=1"], "takes no value"],
  [["a", "b"], "`b`. Put quotes around"],
  [["--pointer"], "Unknown option --pointer"],
  [["--no-next"], "Unknown option --no-next"],
])("%j is refused with its cause", async (argv, message) => {
  await expect(parse(argv)).rejects.toThrow(message);
});

test("an option's value may look like an option", async () => {
  expect((await parse(["--next", "--force", "--in", "-h"])).options).toMatchObject({ next: "--force", in: ["-h"] });
});

test("a missing argument is named, unless help was asked for", async () => {
  await expect(parse([], "<ITEM>")).rejects.toThrow("missing required args for command `try <ITEM>`");
  const help = await parse(["-h"], "<ITEM...> [-- CMD...]");
  expect(help).toContain("Usage: try <ITEM...> [options] [-- CMD...]\n");
  expect(help).toMatch(/^ {2}--no-pointer\n/m);
  expect(help).toMatch(/^ {2}--format FORMAT +\(text, json\)$/m);
});

describe("agent-handoff", () => {
  const listed = (help) => [...help.matchAll(/^ {2}(\S+(?: \S+)?) {2}/gm)].map(([, name]) => name);

  test("--help fits the kit on one screen, and --all lists every command", async () => {
    const { stdout } = await plainProject().run(["--help"]);
    const lines = stdout.trimEnd().split("\n");
    expect(lines.length).toBeLessThanOrEqual(24);
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
    expect(listed(stdout)).toEqual(expect.arrayContaining(["init", "resume", "verify", "install", "transfer"]));
    expect(listed(stdout)).not.toContain("job run");
    const all = listed((await plainProject().run(["--help", "--all"])).stdout);
    expect(all.sort()).toEqual(COMMAND_SETS.flatMap(({ summaries }) => Object.keys(summaries)).sort());
  });

  test.each([
    ["job", 0, "job cancel"],
    ["help job run", 0, "Usage: agent-handoff job run <PROMPT>"],
    ["handoff -h", 0, "handoff accept"],
    ["approve -h", 0, "Usage: agent-handoff changeset approve"],
    ["job --json", 2, "straight after"],
    ["job lst", 2, 'Did you mean "job list"?'],
    ["handoff acept", 2, 'Did you mean "handoff accept"?'],
    ["constructor", 2, "Unknown command"],
  ])("%s", async (words, code, text) => {
    const result = await plainProject().run(words.split(" "));
    expect([result.code, result.stdout + result.stderr]).toEqual([code, expect.stringContaining(text)]);
  });
});
