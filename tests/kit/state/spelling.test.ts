import fc from "fast-check";
import { expect, test } from "vitest";
import { plainProject } from "../../support/scratch.ts";

const LINES = [
  "[x] ticked by hand",
  "[x] proven (EVIDENCE: E-001)",
  "[x] red (EVIDENCE: E-002)",
  "[x] lost (EVIDENCE: E-009)",
  "[~] written",
  "[~] checkable (VERIFY: `npm test`)",
  "[ ] pending, as D-004 says",
  "[?] guessed",
  "[-] struck",
];

const ENCODINGS = {
  utf8: (text) => text,
  bom: (text) => `\ufeff${text}`,
  utf16le: (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  utf16be: (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
};

function filesOf({ lines, goal }, { lineEnd, encoding, bullet, level }) {
  const heading = (title) => `${"#".repeat(level)} ${title}`;
  const list = (entries) => entries.map((entry, index) => `${bullet.replace("N", index + 1)} ${entry}`);
  const files = {
    "TASK_STATE.md": [
      heading("Goal"),
      goal,
      heading("Progress"),
      ...list(lines),
      heading("Blockers"),
      ...list(["VPN, 2020-01-01"]),
    ],
    "HANDOFF.md": [heading("Next Step"), "Carry on"],
    "EVIDENCE_LOG.md": [
      heading("E-001"),
      ...list(["Status: Verified"]),
      heading("E-002"),
      ...list(["Time: now", "Status: Failed"]),
    ],
    "DECISIONS.md": [heading("D-001"), ...list(["Decision: A"]), heading("D-001"), ...list(["Decision: B"])],
  };
  return Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, ENCODINGS[encoding](text.join(lineEnd))]),
  );
}

test("line ends, encoding, bullet style and heading level never change the findings", async () => {
  const project = plainProject();
  const reportOn = async (content, style) => {
    const { counts, findings } = (await project.write(filesOf(content, style)).check(["--json"])).json;
    return { counts, findings: findings.map(({ column: _, ...finding }) => finding) };
  };
  const content = fc.record({
    lines: fc.array(fc.constantFrom(...LINES), { maxLength: 12 }),
    goal: fc.constantFrom("Ship", "[goal]"),
  });
  const style = fc.record({
    lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
    encoding: fc.constantFrom(...Object.keys(ENCODINGS)),
    bullet: fc.constantFrom("-", "*", "+", "N.", "N)"),
    level: fc.integer({ min: 1, max: 6 }),
  });
  const property = fc.asyncProperty(content, style, async (drawn, spelled) => {
    const clean = await reportOn(drawn, { lineEnd: "\n", encoding: "utf8", bullet: "-", level: 2 });
    expect(clean.findings.map(({ rule }) => rule)).toEqual(expect.arrayContaining(["blocker-stale", "duplicate-id"]));
    expect(await reportOn(drawn, spelled)).toEqual(clean);
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});
