import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { parse } from "jsonc-parser";
import { describe, expect, test, vi } from "vitest";
import { skillFiles } from "../../../src/hosts/install/skill-copy.ts";
import { parseToml } from "../../../src/hosts/install/toml-pieces.ts";
import { HOST_IDS } from "../../../src/hosts/table.ts";
import { gitProject } from "../../support/scratch.ts";
import { cloneAt, hostFlags, machine, skillCopies, treeOf } from "./machine.ts";

// A small skill keeps these quick. skill-copy.test.ts installs the real one.
vi.mock("../../../src/hosts/install/skill-copy.ts", () => {
  const files = {
    "SKILL.md": "skill",
    "package.json": '{ "name": "agent-handoff-kit" }',
    "bin/agent-handoff.cjs": "",
    "dist/origin.txt": process.cwd(),
  };
  return { SKILL_NAME: "agent-handoff-kit", skillFiles: vi.fn(() => files) };
});

const SETTINGS = {
  ".claude/settings.json":
    '\ufeff{\r\n\t"hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] }\r\n}',
  ".claude.json": '{"numStartups":3}',
  ".codex/config.toml": '# mine\nmodel = "x" # why',
  ".gemini/settings.json": '{\n  // mine\n  "theme": "dark"\n}\n',
  ".config/opencode/opencode.jsonc": '{\n  "mcp": {},\n}\n',
  ".copilot/mcp-config.json": "",
  ".pi/agent/settings.json": "{}",
  ".cursor/argv.json": "{}",
};
const CLAUDE = { ".claude/settings.json": "{}\n" };

describe("install and uninstall", () => {
  test("two installs and an uninstall leave the home folder exactly as it was", async () => {
    const { project, home } = machine(SETTINGS, "it's a $HOME");
    chmodSync(home.path(".claude.json"), 0o600);
    const before = treeOf(home.root);
    const { json } = await project.must("install", "--json");
    expect(json.hosts.map(({ id }) => id)).toEqual([...HOST_IDS]);
    expect(skillCopies(home.root)).toEqual([".agents/skills", ".claude/skills"]);
    expect(parse(home.read(".claude/settings.json").slice(1)).hooks.Stop).toHaveLength(2);
    const installed = treeOf(home.root);
    expect((await project.must("install")).stdout).toContain("Everything is up to date.");
    expect(treeOf(home.root)).toEqual(installed);
    await project.must("uninstall");
    expect(treeOf(home.root)).toEqual(before);
  });

  test("a dry run lists the same changes and makes none", async () => {
    const { project, home } = machine(SETTINGS);
    const before = treeOf(home.root);
    const dry = await project.must("install", "--dry-run", "--json");
    expect(treeOf(home.root)).toEqual(before);
    expect((await project.must("install", "--json")).json.changes).toEqual(dry.json.changes);
    const installed = treeOf(home.root);
    expect((await project.must("uninstall", "--dry-run")).stdout).toMatch(/removed +skill/);
    expect(treeOf(home.root)).toEqual(installed);
  });

  test("--project writes only there, from any subfolder, and names no path of this machine in a hook", async () => {
    const { project, home } = machine({}, "user", gitProject);
    project.write({ "src/a.txt": "" });
    const before = treeOf(project.root);
    await project.at("src").must("install", "--project", "--no-mcp", ...hostFlags(...HOST_IDS));
    expect(skillCopies(project.root)).toEqual([".agents/skills", ".claude/skills"]);
    expect(Object.values(treeOf(project.root)).filter((text) => text.includes(project.root))).toEqual([]);
    expect(skillCopies(home.root)).toEqual([]);
    await project.must("uninstall", "--project");
    expect([treeOf(project.root), treeOf(home.root)]).toEqual([before, {}]);
  });

  test("what the user changed in between survives the uninstall", async () => {
    const { project, home } = machine(CLAUDE);
    await project.must("install");
    const settings = JSON.parse(home.read(".claude/settings.json"));
    settings.hooks.Stop[0].hooks[0].timeout = 99;
    settings.permissions.allow.push("Bash(ls)");
    home.write({ ".claude/settings.json": JSON.stringify({ ...settings, model: "mine" }) });
    home.write({ ".claude/commands/handoff.md": "my own words" });
    const { code, stdout } = await project.run(["uninstall"]);
    expect(JSON.parse(home.read(".claude/settings.json"))).toEqual({
      permissions: { allow: ["Bash(ls)"] },
      model: "mine",
    });
    expect(home.read(".claude/commands/handoff.md")).toBe("my own words");
    expect([code, stdout]).toEqual([1, expect.stringContaining("handoff.md (commands): It was edited.")]);
  });

  test("running it again upgrades the copy and drops files that are gone", async () => {
    const { project, home } = machine(CLAUDE);
    vi.mocked(skillFiles).mockReturnValueOnce({ ...skillFiles(), "SKILL.md": "old", "references/old.md": "old" });
    await project.must("install");
    expect((await project.must("install")).stdout).toMatch(/updated +skill/);
    expect(home.read(".claude/skills/agent-handoff-kit/SKILL.md")).toBe("skill");
    expect(existsSync(home.path(".claude/skills/agent-handoff-kit/references"))).toBe(false);
  });

  test("a shared copy stays until its last host is uninstalled", async () => {
    const { project, home } = machine();
    await project.must("install", "--host", "codex");
    await project.must("install", "--host", "pi");
    await project.must("uninstall", "--host", "codex");
    expect([skillCopies(home.root), existsSync(home.path(".codex"))]).toEqual([[".agents/skills"], false]);
    await project.must("uninstall", "--host", "pi");
    expect(treeOf(home.root)).toEqual({});
  });

  test("--no-hooks, --no-mcp and --no-approvals leave the settings as they were, also after a full install", async () => {
    const { project, home } = machine(CLAUDE);
    await project.must("install");
    await project.must("install", "--no-hooks", "--no-mcp", "--no-approvals");
    expect([home.read(".claude/settings.json"), existsSync(home.path(".claude.json"))]).toEqual(["{}\n", false]);
    expect((await project.run(["doctor"])).code).toBe(0);
  });

  test("a lost record is rebuilt, with nothing added twice", async () => {
    const { project, home } = machine(CLAUDE);
    await project.must("install");
    const settings = home.read(".claude/settings.json");
    rmSync(home.path(".local"), { recursive: true });
    await project.must("install");
    expect(home.read(".claude/settings.json")).toBe(settings);
    await project.must("uninstall");
    expect(home.read(".claude/settings.json")).not.toContain("agent-handoff");
  });

  test("the variables that move a host's folder are followed", async () => {
    const { project, home } = machine({ "c/x": "", "d/x": "" });
    await project.run(["install"], { env: { CLAUDE_CONFIG_DIR: home.path("c"), CODEX_HOME: home.path("d") } });
    expect(Object.keys(treeOf(home.root))).toEqual(
      expect.arrayContaining(["c/.claude.json", "c/settings.json", "c/skills", "d/hooks.json", "d/config.toml"]),
    );
  });

  test("nothing that runs a command is approved in advance, and Codex forwards names, never values", async () => {
    const { project, home } = machine(SETTINGS);
    await project.run(["install"], { env: { ANTHROPIC_API_KEY: "a-secret-value" } });
    const rules = parse(home.read(".claude/settings.json").slice(1)).permissions.allow;
    expect(rules.map((rule) => rule.replace(/\(.*(bin|kit)\//, "("))).toEqual([
      ...["resume", "init", "add", "done", "drop", "decide", "note", "checkpoint"].map(
        (name) => `Bash(agent-handoff.cjs ${name} *)`,
      ),
      "Bash(agent-handoff.cjs handoff)",
      "Bash(check-state.cjs)",
      "Bash(check-state.cjs --strict)",
      "Read(references/**)",
    ]);
    const server = parseToml(home.read(".codex/config.toml")).mcp_servers["agent-handoff"];
    expect(Object.keys(server)).toEqual(["command", "args", "env_vars"]);
    expect(server.env_vars).toEqual(
      expect.arrayContaining([
        "ANTHROPIC_API_KEY",
        "CODEX_HOME",
        "AGENT_HANDOFF_DB",
        "AGENT_HANDOFF_NOTIFY",
        "XDG_STATE_HOME",
      ]),
    );
    expect(JSON.stringify(treeOf(home.root))).not.toMatch(/a-secret-value|trust|autoApprove/);
  });
});

describe("what is the user's", () => {
  test("their copy is adopted under any name, gets no twin, and is never touched", async () => {
    const { project, home } = machine({ ...cloneAt(".codex/skills/agent-handoff-kit-main"), ".gemini/x": "" });
    const before = treeOf(home.root);
    expect((await project.must("install")).stdout).toMatch(/adopted +skill +~\/.codex\/skills\/agent-handoff-kit-main/);
    expect(skillCopies(home.root)).toEqual([".codex/skills", ".gemini/skills"]);
    expect(home.read(".codex/hooks.json")).toContain("agent-handoff-kit-main/bin/agent-handoff.cjs");
    await project.must("uninstall");
    expect(treeOf(home.root)).toEqual(before);
  });

  test("a copy that they add later replaces ours", async () => {
    const { project, home } = machine({ ".codex/x": "" });
    await project.must("install");
    home.write(cloneAt(".codex/skills/agent-handoff-kit"));
    expect((await project.run(["doctor"])).stdout).toContain("lists the skill more than once");
    await project.must("install");
    expect(skillCopies(home.root)).toEqual([".codex/skills"]);
    expect(JSON.parse(home.read(".codex/hooks.json")).hooks.Stop).toHaveLength(1);
  });

  test("someone else's folder under our name is left alone", async () => {
    const { project, home } = machine({ ".claude/skills/agent-handoff-kit/SKILL.md": "another kit" });
    const before = treeOf(home.path(".claude/skills"));
    const { code, stdout } = await project.run(["install"]);
    expect([code, stdout]).toEqual([1, expect.stringContaining("something else under our name")]);
    await project.must("uninstall");
    expect(treeOf(home.path(".claude/skills"))).toEqual(before);
  });

  test("a file with a syntax error is left alone, and the rest is installed", async () => {
    const broken = { ".claude/settings.json": '{ "a": 1\n "b" }', ".codex/config.toml": "a = = 1" };
    const { project, home } = machine(broken);
    const { code, stdout } = await project.run(["install"]);
    expect(code).toBe(1);
    expect(stdout).toContain("~/.claude/settings.json (hooks): It has a syntax error on line 2");
    expect(stdout).toContain("~/.codex/config.toml (MCP server): It has a syntax error on line 1");
    for (const [name, text] of Object.entries(broken)) expect(home.read(name)).toBe(text);
    expect(home.read(".codex/hooks.json")).toContain("hook start");
  });

  test("links stay links, and linked skills folders get one copy", async () => {
    const { project, home } = machine({ "dotfiles/claude.json": "{}", ".claude/x": "", ".codex/x": "" });
    mkdirSync(home.path(".agents/skills"), { recursive: true });
    symlinkSync("../dotfiles/claude.json", home.path(".claude/settings.json"));
    symlinkSync("../.agents/skills", home.path(".claude/skills"));
    const before = treeOf(home.root);
    await project.must("install");
    expect(home.read("dotfiles/claude.json")).toContain("hook start");
    await project.must("uninstall", "--host", "claude");
    expect(home.read(".agents/skills/agent-handoff-kit/SKILL.md")).toBe("skill");
    await project.must("uninstall");
    expect(treeOf(home.root)).toEqual(before);
  });

  test("their command or MCP server of the same name keeps it", async () => {
    const mcp = '{"mcpServers":{"agent-handoff":{"command":"theirs"}}}';
    const { project, home } = machine({ ".claude/commands/handoff.md": "theirs", ".claude.json": mcp });
    const { json } = await project.run(["install", "--json"]);
    expect(json.hosts[0].commands).toContain("/handoff-task");
    expect(json.changes).toContainEqual(expect.objectContaining({ action: "left alone", what: "MCP server" }));
    await project.must("uninstall");
    expect([home.read(".claude/commands/handoff.md"), home.read(".claude.json")]).toEqual(["theirs", mcp]);
  });
});

describe("errors", () => {
  test("with no host, install says how to name one and writes nothing", async () => {
    const { project, home } = machine();
    expect(await project.run(["install"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--host claude|"),
    });
    expect((await project.must("uninstall")).stdout).toContain("Nothing to remove");
    expect(treeOf(home.root)).toEqual({});
  });

  test("--project is refused in the home folder, and a folder that cannot be written is named", async () => {
    const { project, home } = machine({ ...CLAUDE, ".local": "a file" });
    expect((await home.run(["install", "--project"])).stderr).toContain("your home folder, not a project");
    expect((await project.run(["install"])).stderr).toContain(".local is not a folder");
    expect(home.read(".claude/settings.json")).toBe("{}\n");
  });

  test("a record from a newer version is refused", async () => {
    const { project } = machine({ ...CLAUDE, ".local/state/agent-handoff-kit/install.json": '{"version":2}' });
    expect(await project.run(["uninstall"])).toMatchObject({ code: 2, stderr: expect.stringContaining("newer") });
  });
});

describe("doctor", () => {
  const skill = ".claude/skills/agent-handoff-kit";

  test.each([
    ["lost hooks", (home) => home.write(CLAUDE), /Missing: hooks/],
    ["a deleted skill", (home) => rmSync(home.path(skill), { recursive: true }), /Missing: skill/],
    [
      "a lost launcher",
      (home) => rmSync(home.path(skill, "bin"), { recursive: true }),
      /Incomplete or out of date: skill/,
    ],
  ])("finds %s, and the fix that it names works", async (_name, damage, message) => {
    const { project, home } = machine(CLAUDE);
    await project.must("install");
    expect((await project.must("doctor")).stdout).toMatch(/ok +Claude Code/);
    damage(home);
    const { code, json } = await project.run(["doctor", "--json"]);
    const failed = json.checks.find(({ fix }) => fix?.includes("agent-handoff install"));
    expect([code, failed.message]).toEqual([1, expect.stringMatching(message)]);
    await project.must(.../`agent-handoff (.*)`/.exec(failed.fix)[1].split(" "));
    await project.must("doctor");
  });

  test("finds what install cannot fix", async () => {
    const { project, home } = machine({ ".claude/settings.json": '{"disableAllHooks":true}', ".codex/x": "" });
    await project.must("install");
    home.write({ [`${skill}/dist/origin.txt`]: home.path("gone"), ".pi/agent/x": "" });
    home.write({ ".agents/skills/agent-handoff-kit/dist/origin.txt": home.path("newer") });
    home.write({ "newer/package.json": '{"version":"9.0.0"}', "newer/src/a.ts": "" });
    renameSync(`${project.env.PATH}/git`, `${project.env.PATH}/not-git`);
    const { stdout } = await project.run(["doctor"]);
    expect(stdout).toMatch(/problem +git +Not on the PATH/);
    expect(stdout).toMatch(/problem +Claude Code .* switches all hooks off/);
    expect(stdout).toMatch(/problem +Claude Code .* no longer at .*gone/);
    expect(stdout).toMatch(/problem +Codex +The hooks are not trusted yet.\n +Fix: .*\/hooks/);
    expect(stdout).toMatch(/problem +Codex .* is now version 9.0.0/);
    expect(stdout).toMatch(/note +pi .*\n +Fix: Run `agent-handoff install --host pi`/);
  });
});
