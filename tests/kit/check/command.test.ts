import { mkdirSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { plainProject } from "../../support/scratch.ts";
import { CHECK, rulesOf, startedTask, verifiedTask, writtenTask } from "../../support/tasks.ts";

describe("a task in the original kit's format", () => {
  const files = () => ({
    "TASK_STATE.md": `# Task State

## Goal
Take card payments in the shop, handling each webhook once.

## Scope
- In: /pay, /hook, unit tests.
- Out: refunds.

## Current Phase
Phase 2 of 3.

## Progress
- [x] Payment SDK added + keys via env (EVIDENCE: E-003)
- [x] /pay creates a charge (EVIDENCE: E-005, curl 200)
- [~] /hook signature verification written, NOT yet tested
- [ ] Idempotency keys
- [?] The provider sends \`charge.succeeded\` on this plan (assume yes, confirm)

## Blockers
- None currently.

## Last Updated
2020-07-30T12:41:00Z · model · session-1
`,
    "HANDOFF.md": `# Handoff

## Resume In <30 Seconds
1. Read TASK_STATE.md → Goal + Progress
2. Skim EVIDENCE_LOG.md → last 5 entries (E-001..E-006)

## Immediate Next Step
Run \`npm test test/hook.spec.ts\`. If it passes, mark the item
[x]; if not, see DECISIONS.md D-002.

## Do NOT
- Do not commit the .env file. Secrets stay local.
`,
    "EVIDENCE_LOG.md":
      "### E-003\n- Action: npm install\n- Status: Verified\n\n### E-005\n- Action: curl\n- Result: 200\n- Status: Verified\n",
    "DECISIONS.md": "### D-002\n- Decision: Verify the raw body\n",
  });

  test("its one open assumption passes, and fails under --strict", async () => {
    const project = plainProject(files());
    const { code, json } = await project.spawn("check-state", ["--json"]);
    expect({ code, json }).toEqual({
      code: 0,
      json: {
        ok: true,
        counts: { verified: 2, completed: 1, pending: 1, assumption: 1, other: 0 },
        progress: expect.objectContaining({ total: 5, verified: 0, reported: 2, written: 1, pending: 1, assumed: 1 }),
        grades: { proven: 0, passed: 0, attested: 0, waived: 0 },
        tasks: [expect.objectContaining({ nextStep: expect.stringContaining("npm test test/hook.spec.ts") })],
        findings: [
          {
            rule: "assumption-open",
            severity: "warning",
            file: "TASK_STATE.md",
            line: 18,
            column: 3,
            message: expect.any(String),
            command: expect.any(String),
          },
        ],
      },
    });
    expect((await project.spawn("check-state", ["--strict"])).code).toBe(1);
    expect((await project.must("resume")).stdout).toContain("[x] /pay creates a charge (only reported, E-005)");
  });

  test.each([
    ["goal-missing", "TASK_STATE.md", /Take card.*/, ""],
    ["next-step-missing", "HANDOFF.md", /Run `npm[^#]*/, "\n"],
    ["verification-step-missing", "HANDOFF.md", "Run `npm test test/hook.spec.ts`", "Look at `src/hook.ts:42`"],
    ["blocker-stale", "TASK_STATE.md", "None currently.", "No test account"],
  ])("%s is detected", async (rule, file, from, to) => {
    expect(await rulesOf(plainProject(files()).replace(file, from, to))).toContain(rule);
  });
});

describe("output", () => {
  test("what several items share is said once", async () => {
    const project = await startedTask();
    await project.must("verify", "1", "2", "--no-prove", "--", ...CHECK);
    const { stdout } = await project.write({ "sum.txt": "bad\n" }).must("handoff");
    expect(stdout.match(/changed since|Stale/g)).toHaveLength(1);
    expect(stdout).toContain('The same for item 2 "Rounding is even".');
  });

  test("text gives the place, the source line, the fault and the remedy, and groups repeats", async () => {
    const { stdout } = await writtenTask("- [?] Guess\n- [x] One\n- [x] Two\u001b[2J").check();
    expect(stdout).toMatchInlineSnapshot(`
      "TASK_STATE.md:10:3: error[evidence-missing]: Item 2 "One" is marked [x] but cites no evidence.
        10 | - [x] One
        Lower it to [~], or run its check: agent-handoff verify 2 -- COMMAND
        The same for item 3 "Two".

      TASK_STATE.md:9:3: warning[assumption-open]: Item 1 "Guess" is an open assumption.
        9 | - [?] Guess
        Verify it, drop it, or record who confirmed it: agent-handoff attest 1 --note TEXT

      Failed with 2 errors, 1 warning. 0 of 3 verified; 2 unsupported, 1 assumed.
      Next step: Write the parser.
      "
    `);
  });

  test("a thousand findings stay within a screen", async () => {
    const { stdout } = await writtenTask("- [x] Again\n".repeat(1000)).check();
    expect(stdout.split("\n").length).toBeLessThan(30);
    expect(stdout).toContain("Failed with 1000 errors");
  });

  test("github and sarif name the file from the repository's root", async () => {
    const project = (await verifiedTask()).write({ "a,b/package.json": "{}" }).at("a,b");
    await project.must("init", "--goal", "G");
    await project.must("add", "100% sure", "--assumption");
    expect((await project.check(["--format", "github"])).stdout).toMatch(
      /^::warning file=a%2Cb\/TASK_STATE.md,line=\d+,col=3,title=assumption-open::Item 1 "100%25 sure"/,
    );
    const { version, runs } = (await project.check(["--format", "sarif"])).json;
    expect(version).toBe("2.1.0");
    expect(runs[0].results).toMatchObject([
      {
        ruleId: "assumption-open",
        level: "warning",
        locations: [{ physicalLocation: { artifactLocation: { uri: "a%2Cb/TASK_STATE.md" } } }],
      },
    ]);
  });

  test("no format and no brief prints a secret, even for another finding on its line", async () => {
    const project = writtenTask("- [x] 数据库密码：hunter2hunter2");
    for (const format of ["text", "json", "github", "sarif"]) {
      const { stdout, code } = await project.check(["--format", format]);
      expect({ code, mentions: stdout.includes("secret"), leaks: stdout.includes("hunter2") }).toEqual({
        code: 1,
        mentions: true,
        leaks: false,
      });
    }
    expect((await project.must("resume", "--json")).stdout).not.toContain("hunter2");
  });

  test("--explain and --selfcheck need no task", async () => {
    const project = plainProject();
    expect((await project.check(["--explain", "evidence-stale"])).stdout).toContain("## evidence-stale (warning)");
    expect(await project.check(["--explain", "evidence-stael"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Did you mean evidence-stale?"),
    });
    expect(await project.spawn("check-state", ["--selfcheck"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Passed"),
    });
  });

  test("no state files is exit 2, or 0 with --allow-missing", async () => {
    const project = plainProject({ "docs/a.md": "" });
    const { code, stdout, stderr } = await project.check(["--json"]);
    expect({ code, stdout, error: JSON.parse(stderr).error.code }).toEqual({ code: 2, stdout: "", error: "not_found" });
    expect((await project.check(["--allow-missing", "docs"])).code).toBe(0);
  });
});

describe("config", () => {
  const configured = (config) =>
    writtenTask("- [?] Guess\n\n## Blockers\n- VPN since 2020-01-01", {
      ".handoff/config.json": typeof config === "string" ? config : JSON.stringify(config),
    });

  test("it sets severities and the blocker age", async () => {
    const { code, json } = await configured({
      version: 1,
      rules: { "assumption-open": "error" },
      blockerMaxAgeDays: 99_999,
    }).check(["--json"]);
    expect({ code, findings: json.findings }).toMatchObject({
      code: 1,
      findings: [{ rule: "assumption-open", severity: "error" }],
    });
  });

  test.each([
    ["{", "not valid JSON"],
    [{ version: 2 }, "Upgrade"],
    [{ rule: {} }, 'Did you mean "rules"?'],
    [{ rules: { "asumption-open": "off" } }, "Did you mean assumption-open?"],
    [{ rules: { secret: "never" } }, "rules.secret"],
  ])("%j is refused", async (config, message) => {
    expect(await configured(config).check()).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});

describe("bad input gets one clear message", () => {
  const replaced = (make) => (project) => {
    rmSync(project.path("TASK_STATE.md"));
    make(project.path("TASK_STATE.md"));
  };
  const holding =
    (content, name = "TASK_STATE.md") =>
    (project) =>
      project.write({ [name]: content });

  test.each([
    ["binary", holding(Buffer.from([0x89, 0x50, 0, 0, 1, 2])), "is a binary file"],
    ["Latin-1", holding(Buffer.from("# A\ncafé", "latin1")), "not UTF-8"],
    ["a folder", replaced(mkdirSync), "is a folder"],
    ["a dangling link", replaced((path) => symlinkSync("nowhere", path)), "does not exist"],
    ["a device", replaced((path) => symlinkSync("/dev/zero", path)), "not a regular file"],
    ["17 MB", (project) => truncateSync(project.path("EVIDENCE_LOG.md"), 17 * 2 ** 20), "limit of 16 MB"],
    ["nested list marks", holding(`${"- ".repeat(5000)}a`), "limit of 100"],
    ["nested quotes", holding(`${">".repeat(5000)} a`, "HANDOFF.md"), "limit of 100"],
    [
      "nesting by indentation",
      holding(Array.from({ length: 120 }, (_, depth) => `${"  ".repeat(depth)}- a`).join("\n")),
      "limit of 100",
    ],
    ["nested brackets", holding(`${"[".repeat(30_000)}a${"]".repeat(30_000)}`, "EVIDENCE_LOG.md"), "limit of 100"],
    ["a newer format", holding("<!-- agent-handoff-kit format=3 -->\n", "DECISIONS.md"), "Upgrade agent-handoff-kit"],
  ])("%s", async (_, damage, message) => {
    const project = writtenTask();
    damage(project);
    for (const result of [await project.check(), await project.run(["resume"]), await project.run(["add", "a"])]) {
      expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
      expect(result.stderr.trimEnd().split("\n")).toHaveLength(1);
    }
  });

  test.each([0, 1, 49, 50, 99])("one bracket too deep is found after %i others", async (others) => {
    const nested = (depth) => writtenTask(`${"- [ ] a\n".repeat(others)}\n${"[".repeat(depth)}`).check();
    expect([(await nested(100)).code, (await nested(101)).code]).toEqual([0, 2]);
  });

  test("a merge conflict is the only finding", async () => {
    expect(await rulesOf(writtenTask("<<<<<<< HEAD\n- [x] a\n=======\n- [?] a\n>>>>>>> b"))).toEqual([
      "merge-conflict",
    ]);
  });

  test("long lines of unclosed markup are read to the end", async () => {
    const noise = ["*a ", "`", "<!-- ", "[a](", "_", "(VERIFY: ", "password: ", "<code>", "sk-", "E-1 "].map(
      (piece) => `- [ ] x ${piece.repeat(20_000).replaceAll("[a](", "[a]( ")}`,
    );
    expect((await writtenTask(`${noise.join("\n")}\n- [x] last`).check(["--json"])).json.counts).toMatchObject({
      pending: 10,
      verified: 1,
    });
  });
});

test("findings are coloured only when that is asked for", async () => {
  const project = writtenTask("- [x] Ticked by hand");
  const printed = async (env) => (await project.start("check-state", [], { env }).result).stdout;
  expect(await printed({ NO_COLOR: "", FORCE_COLOR: "1" })).toContain("\x1b[31m");
  expect(await printed({})).not.toContain("\x1b");
});
