import fc from "fast-check";
import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { addToJson, removeFromJson } from "../../../src/hosts/install/json-pieces.ts";
import { addToToml, parseToml, removeFromToml } from "../../../src/hosts/install/toml-pieces.ts";

const place = { path: "/settings", what: "hooks" };
const group = { hooks: [{ command: "ours" }] };
const hook = { ...place, kind: "json-item", at: ["hooks", "Stop"], value: group, signature: "ours" };
const start = { ...hook, at: ["hooks", "Start"] };
const server = { ...place, kind: "json-member", at: ["servers", "ours"], value: { args: ["a b", "$&"] } };

function expectRoundTrip(original, removalOrder = [server, start, hook]) {
  const hollows = [];
  const installed = [hook, start, server].reduce((text, piece) => addToJson(text, piece, hollows), original);
  const errors = [];
  const data = parse(installed, errors, { allowTrailingComma: true });
  expect(errors, installed).toEqual([]);
  expect(data.hooks.Stop.at(-1)).toEqual(group);
  expect(data.servers.ours).toEqual(server.value);
  expect(removalOrder.reduce((text, piece) => removeFromJson(text, piece, hollows), installed)).toBe(original);
  return installed;
}

describe("JSON settings", () => {
  test.each([
    "",
    "\n",
    "{}",
    "{ }\n",
    "{\n}\n",
    "// only a comment\n",
    "{ // nothing yet\n}",
    '{"a":1,"hooks":{"Stop":[]}}',
    '{\r\n\t"a": 1, // why\r\n\t"hooks": {},\r\n}\r\n',
    '{\n  "hooks": {\n    "Stop": [\n      { "command": "theirs" } // keep\n      /* off: {} */\n    ]\n  }\n}\n',
    '{ "url": "https://example.invalid/a", "servers": { "x": "//" } }',
    '{ "hooks": 1, "hooks": {} }',
  ])("%j comes back byte for byte", (original) => {
    expectRoundTrip(original);
  });

  test("plain JSON stays plain JSON in any layout, and comes back whatever the order of removal", () => {
    const theirs = fc.constantFrom({}, { Stop: [] }, { Stop: [{ hooks: [{ command: "x" }] }], Other: [1] });
    const settings = fc.record(
      { a: fc.jsonValue({ maxDepth: 2 }), hooks: theirs, servers: theirs },
      { requiredKeys: [] },
    );
    const order = fc.shuffledSubarray([hook, start, server], { minLength: 3 });
    fc.assert(
      fc.property(
        settings,
        fc.constantFrom("", "  ", "    ", "\t"),
        fc.boolean(),
        order,
        (data, indent, crlf, pieces) => {
          const original = JSON.stringify(data, null, indent).replaceAll("\n", crlf ? "\r\n" : "\n");
          expect(JSON.parse(expectRoundTrip(original, pieces)).a).toEqual(JSON.parse(original).a);
        },
      ),
      { seed: 4, numRuns: 200 },
    );
  });

  test("an entry is added in the file's own indentation, after the last comment", () => {
    expect(addToJson('{\n\t"a": 1 // why\n}\n', { ...server, value: 2 }, [])).toBe(
      '{\n\t"a": 1, // why\n\t"servers": {\n\t\t"ours": 2\n\t}\n}\n',
    );
  });

  test("a hook that the user put into our group stays", () => {
    const text = '{"hooks":{"Stop":[{"hooks":[{"command":"ours","timeout":9},{"command":"theirs"}]}]}}';
    expect(removeFromJson(text, hook, [])).toBe('{"hooks":{"Stop":[{"hooks":[{"command":"theirs"}]}]}}');
  });

  test("what follows our entry on its line is not pulled into a comment", () => {
    const text = '{"servers": { // theirs\n "ours": 1 }}';
    expect(parse(removeFromJson(text, server, []))).toEqual({ servers: {} });
  });

  test.each([
    ['{\n"a": 1\n"b": 2}', /syntax error on line 3/],
    ["[]", /It is not a JSON object/],
    ['{"hooks": {"Stop": {}}}', /"hooks.Stop" is not a JSON array/],
  ])("%j is refused with the reason", (text, reason) => {
    expect(() => addToJson(text, hook, [])).toThrow(reason);
  });
});

describe("TOML settings", () => {
  const table = { ...place, kind: "toml", table: ["servers", "ours"], text: '[servers.ours]\ncommand = "node"\n' };

  test.each([
    "",
    "a = 1",
    "a = 1 # why\r\n\r\n",
    '# top\n[servers.theirs]\ncommand = "x"\n',
    "big = 9223372036854775807\n",
  ])("%j comes back byte for byte", (original) => {
    const installed = addToToml(original, table);
    expect(parseToml(installed).servers.ours).toEqual({ command: "node" });
    expect(removeFromToml(installed, table)).toBe(original);
  });

  test("keys that the user added to our table go with it, and never into the table above", () => {
    const edited = `${addToToml("[a]\nb = 1\n", table)}timeout = 5\n[servers.ours.env]\nK = "v"\n\n# next\n[c]\nd = 2\n`;
    expect(removeFromToml(edited, table)).toBe("[a]\nb = 1\n\n# next\n[c]\nd = 2\n");
  });

  test("an inline table is refused, and a syntax error never quotes the file", () => {
    expect(() => addToToml("servers = {}\n", table)).toThrow(/cannot be added to/);
    expect(() => parseToml('a = 1\nkey = "hunter2')).toThrow(/^It has a syntax error on line 2\.$/);
  });
});
