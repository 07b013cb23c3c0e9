import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SLASH_COMMANDS, usualName } from "../../src/hosts/install/command-pieces.ts";
import { HOSTS, SHARED_SKILLS } from "../../src/hosts/table.ts";
import { PINNED } from "./real/harness/cache.mjs";

const code = (text) => `\`${text}\``;
const yesNo = (value) => (value ? "yes" : "no");
const table = (head, rows) => [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");

function places(scope) {
  const rows = HOSTS.map(({ name, home, skills, hooks, commands, mcp }) => {
    const skill = skills.also.includes(SHARED_SKILLS) ? SHARED_SKILLS : skills.own;
    const paths = [skill, hooks.file, commands.folder, mcp.file].map((location) => location[scope]);
    return [name, ...paths.map((path) => code(path.replace("{home}", `~/${home.folder}`)))];
  });
  return table(["Host", "Skill", "Hooks", "Commands", "MCP server"], rows);
}

const TABLES = {
  support: table(
    ["Host", "`--host`", "Tested", "Brief after compaction", "Check at stop", "Commands"],
    HOSTS.map((host) => [
      host.name,
      code(host.id),
      host.testedVersion ? `run on ${host.testedVersion}` : "never run; from documentation",
      yesNo(host.hooks.briefsAfterCompaction),
      yesNo(host.hooks.events.stop),
      SLASH_COMMANDS.map(({ name }) => code(host.commands.prefix + usualName(name, host))).join(" "),
    ]),
  ),
  events: table(
    ["Host", "Its events that are used"],
    HOSTS.map(({ name, hooks }) => [name, [...new Set(Object.values(hooks.events))].map(code).join(" ")]),
  ),
  user: places("user"),
  project: places("project"),
};

test("the tables in docs/hosts.md come from the host table", async () => {
  const page = readFileSync("docs/hosts.md", "utf8").replace(
    /(<!-- generated: (\w+) -->\n)[\s\S]*?(<!-- end -->)/g,
    (_all, start, name, end) => `${start}${TABLES[name]}\n${end}`,
  );
  for (const generated of Object.values(TABLES)) expect(page).toContain(generated);
  await expect(page).toMatchFileSnapshot("../../docs/hosts.md");
});

test("a host counts as tested only on the version that the real tests run", () => {
  const tested = HOSTS.filter((host) => host.testedVersion).map((host) => [host.id, host.testedVersion]);
  expect(Object.fromEntries(tested)).toEqual(
    Object.fromEntries(Object.entries(PINNED).map(([id, { version }]) => [id, version])),
  );
});
