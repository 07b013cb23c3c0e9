import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { signHandoff, verifyHandoff } from "../../../src/backend/identity/envelope.ts";
import { isSpiffeId } from "../../../src/backend/identity/spiffe-id.ts";
import { jobProject } from "../../support/jobs.ts";
import { repositoryRoot } from "../../support/scratch.ts";

const ID = "spiffe://example.org/a";
const VECTOR = {
  version: "1",
  payload: "hello",
  senderSpiffeId: ID,
  issuedAt: "2026-01-01T00:00:00.000Z",
  svidExpiry: "2026-01-01T01:00:00.000Z",
  signature: "0d36da0a659d2a809cb34e03fb7f1ddfb8a8aa5dea83529bb5b39559bf1f6bd2",
};
const THEN = new Date(VECTOR.issuedAt);
const SECRETS = { [ID]: "00ff" };
const SIGNER = { spiffeId: ID, expiry: VECTOR.svidExpiry, privateKey: "00ff" };

test("the independent vector is what signing gives, and it verifies", async () => {
  expect(signHandoff("hello", SIGNER, THEN)).toEqual(VECTOR);
  expect(await verifyHandoff(VECTOR, SECRETS, THEN)).toBe("hello");
  expect(await verifyHandoff(VECTOR, new Map([[ID, "00ff"]]), THEN)).toBe("hello");
});

test.each([
  ["another version", { version: "2" }, "SVID_MALFORMED"],
  ["a short signature", { signature: "0d36" }, "SVID_MALFORMED"],
  ["an expiry that is no time", { svidExpiry: "never" }, "SVID_MALFORMED"],
  ["text moved from the payload into the expiry", { svidExpiry: `${VECTOR.svidExpiry}:hel` }, "SVID_MALFORMED"],
  ["half of a surrogate pair", { payload: "\ud800" }, "SVID_MALFORMED"],
  ["an expired stranger", { svidExpiry: VECTOR.issuedAt, senderSpiffeId: `${ID}b` }, "SVID_EXPIRED"],
  ["a stranger", { senderSpiffeId: `${ID}b` }, "SVID_UNTRUSTED_ID"],
  ["a changed payload", { payload: "hello!" }, "SVID_INVALID_SIGNATURE"],
  ["a changed issue time", { issuedAt: "2025-01-01T00:00:00.000Z" }, "SVID_INVALID_SIGNATURE"],
  ["a later expiry", { svidExpiry: "2036-01-01T01:00:00.000Z" }, "SVID_INVALID_SIGNATURE"],
])("an envelope with %s is rejected", async (_title, change, code) => {
  const error = await verifyHandoff({ ...VECTOR, ...change }, SECRETS, THEN).catch((thrown) => thrown);
  expect(JSON.parse(JSON.stringify(error))).toMatchObject({ error: "SvidVerificationError", code });
});

test("an empty secret neither signs nor is trusted", async () => {
  expect(() => signHandoff("hello", { ...SIGNER, privateKey: "" })).toThrow("privateKey is empty");
  await expect(verifyHandoff(VECTOR, { [ID]: "" }, THEN)).rejects.toMatchObject({ code: "SVID_UNTRUSTED_ID" });
});

test("a program imports the envelope by the package's name", () => {
  const program = `import { signHandoff, verifyHandoff } from "agent-handoff-kit/envelope";
    const envelope = signHandoff("hi", { spiffeId: "${ID}", expiry: new Date(Date.now() + 60000), privateKey: "k" });
    console.log(await verifyHandoff(envelope, { "${ID}": "k" }));`;
  const options = { cwd: repositoryRoot, encoding: "utf8" };
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", program], options)).toBe("hi\n");
});

test("only the standard's form is a SPIFFE ID", () => {
  expect(["spiffe://example.org", "spiffe://a_b-c.d/Agent/x.y-1"].filter(isSpiffeId)).toHaveLength(2);
  const tails = ["", "Example.org/a", "a/", "a//b", "a/../b", "a/.", "a:80/b", "u@a/b", "a/b?c", "a/b%20c", "a/b\n"];
  const bad = [...tails.map((tail) => `spiffe://${tail}`), "https://a/b", `spiffe://a/${"b".repeat(2048)}`];
  expect(bad.filter(isSpiffeId)).toEqual([]);
});

test("a job with a malformed sender id is refused before anything is stored", async () => {
  const { project } = jobProject(undefined, [{ say: "Done" }]);
  const refused = await project.run(["job", "run", "Work", "--agent", "claude", "--spiffe-id", "coordinator"]);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("senderSpiffeId: expected a SPIFFE ID") });
  expect((await project.run(["job", "list", "--json"])).json).toEqual([]);
});
