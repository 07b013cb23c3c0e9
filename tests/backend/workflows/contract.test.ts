import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { contractFor } from "../../../src/backend/workflows/contract.ts";
import { findJson } from "../../../src/backend/workflows/find-json.ts";

const FIELDS = { name: "string", tags: "string[]" };
const toldShape = ({ instructions }) => JSON.parse(instructions.split("\n").at(-1));

test.each([
  ["alone", '[{"name":"a}","tags":[]}]'],
  ["fenced", 'See [1].\r\n```json\r\n[{"name":"a}","tags":[]}]\r\n```\r\nDone {ok}.'],
  ["in prose with other brackets", '- [ ] looked {at it :-[ \nIt is [{"name":"a}","tags":[]}], as in [2].'],
])("a reply's JSON is found %s", async (_, reply) => {
  expect(await contractFor(FIELDS, true).read(reply)).toEqual({ value: [{ name: "a}", tags: [] }] });
});

test.each([
  ["a wrong field beside an empty box", '- [ ] see [{"name":1,"tags":[]}]', /^0\.name: /],
  ["a list that was cut off", '[{"name":"a","tags":[', /no valid JSON/],
  ["an object for a list", '{"name":"a","tags":[]}', /not a JSON array/],
  ["a missing field", '[{"name":"a"}]', /^0\.tags: /],
])("%s is refused with its reason", async (_, reply, reason) => {
  expect((await contractFor(FIELDS, true).read(reply)).problem).toMatch(reason);
});

test("any object is found whole in the middle of a sentence", () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (value) => {
    const text = JSON.stringify(value);
    expect(findJson(`It is "so": ${text}, I think.`)[0]).toEqual(JSON.parse(text));
  });
  fc.assert(property, { seed: 9, numRuns: 200 });
});

test("the shorthand keeps extra fields, and without a schema the reply is the text", async () => {
  expect(await contractFor({ ok: "boolean" }, false).read('{"ok":true,"n":1}')).toEqual({ value: { ok: true, n: 1 } });
  expect(await contractFor(undefined, false).read('{"ok":true}')).toEqual({ value: '{"ok":true}' });
});

test.each([
  ["4", z],
  ["3", z3],
])("a Zod %s schema is told to the agent, and its transforms and refinements apply", async (_, zod) => {
  const size = zod.number().refine(async (number) => number > 0, "must be positive");
  const contract = contractFor(
    zod.object({ size: size.transform(String), kinds: zod.array(zod.enum(["a", "b"])).optional() }),
    false,
  );
  expect(toldShape(contract)).toMatchObject({
    properties: { size: { type: "number" }, kinds: { type: "array", items: { enum: ["a", "b"] } } },
    required: ["size"],
  });
  expect(await contract.read('{"size":2}')).toEqual({ value: { size: "2" } });
  expect(await contract.read('{"size":0}')).toEqual({ problem: "size: must be positive" });
});
