import { randomBytes } from "node:crypto";
import { deflateSync, inflateSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createHandoffContext, deserializeContext, serializeContext } from "../../../src/api/handoff-context.js";

const encode = (data) => deflateSync(JSON.stringify(data)).toString("base64");
const withStep = (description) => createHandoffContext({ next_steps: [{ order: 1, description }] });

test("the independent decoding vector decodes, also URL-safe and unpadded", () => {
  const vector =
    "eNotykEKwzAMRNGrhFl7k62vUoIp1gREEstYaimE3L2UZvk+/0S1o+8MSomnb478WBKEVV2t3TxMdFVKWXXn3Ro/UTzYfz4h9Dq0h1pDxni1KejhSLAhHMjztSS8Ofx/zLi+5bMreg==";
  expect(deserializeContext(vector)).toEqual(withStep("run tests"));
  expect(deserializeContext(Buffer.from(vector, "base64").toString("base64url"))).toEqual(withStep("run tests"));
});

test("a payload is zlib over JSON with sorted keys, and unknown keys survive only the encoding", () => {
  const payload = serializeContext({ ...withStep("go"), sourceJobId: undefined, extra: { 9: 1, 10: 2 } });
  expect(payload).toMatch(/^eN/);
  expect(inflateSync(Buffer.from(payload, "base64")).toString()).toBe(
    '{"completed_tasks":[],"decisions":[],"extra":{"10":2,"9":1},"modified_files":[],"next_steps":[{"description":"go","order":1}],"version":"1"}',
  );
  expect(deserializeContext(payload)).toEqual(withStep("go"));
});

test("any text survives the round trip", () => {
  const survives = (text) => deserializeContext(serializeContext(withStep(text))).next_steps[0].description === text;
  fc.assert(fc.property(fc.string({ unit: "binary" }), survives), { seed: 6 });
});

test.each([
  ["a newer version", () => deserializeContext(encode({ version: "2" })), /version 2/],
  ["a missing list", () => deserializeContext(encode({ ...withStep("go"), decisions: undefined })), /decisions/],
  ["too much to compress", () => serializeContext(withStep(randomBytes(60_000).toString("hex"))), /51200 bytes/],
  ["too much to inflate again", () => serializeContext(withStep("a".repeat(600_000))), /512000 bytes/],
])("%s is refused", (_title, attempt, message) => {
  expect(attempt).toThrow(message);
});
