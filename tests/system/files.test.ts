import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { writeFileAtomic } from "../../src/system/files.ts";
import { withLock } from "../../src/system/lock.ts";
import { gitProject, plainProject, scratchFolder } from "../support/scratch.ts";

const modeOf = (path) => statSync(path).mode & 0o777;

describe.runIf(process.geteuid?.() === 0)("as root", () => {
  test("all that commands write in someone's project stays theirs", async () => {
    const project = plainProject({ "AGENTS.md": "Rules\n" });
    chmodSync(project.path("AGENTS.md"), 0o640);
    execFileSync("chown", ["-R", "4321:4322", project.root]);
    await project.must("init", "--goal", "G", "--task", "one");
    await project.must("add", "Lists", "--verify", "ls AGENTS.md");
    await project.must("verify", "1");
    await project.must("finish", "--abandon");
    const strangers = readdirSync(project.root, { recursive: true }).filter((name) => {
      const { uid, gid } = statSync(project.path(name));
      return uid !== 4321 || gid !== 4322;
    });
    expect(strangers).toEqual([]);
    expect(modeOf(project.path("AGENTS.md"))).toBe(0o640);
  });

  test("a colleague who may write a file does not take it over", () => {
    const project = plainProject({ "notes.md": "old" });
    for (const path of [project.path(".."), project.root, project.path("notes.md")]) chmodSync(path, 0o777);
    chownSync(project.path("notes.md"), 4321, 4321);
    process.seteuid(4400);
    try {
      writeFileAtomic(project.path("notes.md"), "new");
    } finally {
      process.seteuid(0);
    }
    expect([project.read("notes.md"), statSync(project.path("notes.md")).uid]).toEqual(["new", 4321]);
    expect(readdirSync(project.root)).toEqual(["notes.md"]);
  });
});

test("only its owner can read the store, wherever it is, and an older open folder is closed", async () => {
  const project = gitProject().write({ ".handoff/local/.gitignore": "*\n" });
  for (const path of [project.path(".handoff/local/handoff.db"), join(project.home, "team.db")]) {
    await project.run(["agent", "register", "ada"], { env: { AGENT_HANDOFF_DB: path } });
    expect(modeOf(path)).toBe(0o600);
  }
  expect(modeOf(project.path(".handoff/local"))).toBe(0o700);
});

describe("a lock held on a machine whose clock is wrong", () => {
  /** Each look at the clock is a second later, and `onLook` runs then. */
  function heldElsewhere(skewMs, onLook = () => {}) {
    const lock = join(scratchFolder(), "lock");
    const holder = join(lock, "7_1_elsewhere-1_x");
    mkdirSync(lock);
    writeFileSync(holder, "");
    let seconds = 0;
    const beat = () => utimesSync(holder, new Date(), new Date(Date.now() + skewMs + seconds));
    beat();
    const clock = vi.spyOn(performance, "now").mockImplementation(() => {
      seconds++;
      onLook(beat);
      return seconds * 1000;
    });
    onTestFinished(() => clock.mockRestore());
    return lock;
  }

  test.each([3_600_000, -3_600_000])("by %d ms is taken once it is silent", async (skew) => {
    expect(await withLock(heldElsewhere(skew), () => "taken")).toBe("taken");
  });

  test.each([3_600_000, -3_600_000])("by %d ms is respected while it beats", async (skew) => {
    const lock = heldElsewhere(skew, (beat) => beat());
    await expect(withLock(lock, () => "taken", 600)).rejects.toThrow("still holds");
  });
});
