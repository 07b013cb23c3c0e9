import { describe, expect, test } from "vitest";
import { parseArguments } from "../../src/cli/frame/arguments.ts";
import { defineCommand } from "../../src/cli/frame/command.ts";

const options = {
  "allow-missing": { help: "" },
  "no-pointer": { help: "" },
  next: { value: "TEXT", help: "" },
  in: { value: "TEXT", many: true, help: "" },
  budget: { value: "BYTES", number: true, help: "" },
  format: { value: "FORMAT", choices: ["text", "json"], help: "" },
};
const parse = (argv, usage = "[PATH]") =>
  parseArguments(defineCommand({ name: "try", usage, options, run: () => ({}) }), argv, "try");

describe("users' words arrive as typed", () => {
  test("a hyphenated flag does not swallow the next word", () => {
    expect(parse(["--allow-missing", "docs", "--no-pointer"])).toMatchObject({
      args: ["docs"],
      options: { "allow-missing": true, "no-pointer": true, json: false },
    });
  });

  test.each(["0123456", "1.10", "1e3", "--force push", "true", "", "-5", "a=b\nc", "- [x] done"])("%j", (text) => {
    expect(parse([text, "--next", text, `--in=${text}`, "--in", "b"])).toMatchObject({
      args: [text],
      options: { next: text, in: [text, "b"] },
    });
  });

  test("words after -- are a command where one is expected, and arguments elsewhere", () => {
    const withCommand = parse(["1", "--", "npm", "--json"], "<ITEM...> [-- CMD...]");
    expect(withCommand).toMatchObject({ args: ["1"], rest: ["npm", "--json"], options: { json: false } });
    expect(parse(["--", "--json"])).toMatchObject({ args: ["--json"], rest: [] });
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
  [["a", "b"], 'Unexpected argument "b"'],
])("%j is refused with its cause", (argv, message) => {
  expect(() => parse(argv)).toThrow(message);
});

test("a missing argument is named, unless help was asked for", () => {
  expect(() => parse([], "<ITEM>")).toThrow("ITEM is missing");
  expect(parse(["-h"], "<ITEM>").options.help).toBe(true);
});
