import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { formatReply } from "../../src/hosts/hooks/protocol.ts";
import { SLASH_COMMANDS, usualName } from "../../src/hosts/install/command-pieces.ts";
import { HOSTS } from "../../src/hosts/table.ts";
import { PINNED } from "./real/harness/cache.mjs";

const code = (text) => `\`${text}\``;
const table = (head, rows) => [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");

const SUPPORT = table(
  ["Host", "`--host`", "Run on", "Brief after compaction", "Sent back at stop", "Your line", "Commands"],
  HOSTS.map((host) => [
    host.name,
    code(host.id),
    host.testedVersion ?? "never",
    ...[host.hooks.events.compacting, host.hooks.events.stop, formatReply(host, "stop", { notice: "x" })].map(
      (isBuilt) => (!isBuilt ? "no" : host.testedVersion ? "yes" : "untested"),
    ),
    SLASH_COMMANDS.map(({ name }) => code(host.commands.prefix + usualName(name, host))).join(" "),
  ]),
);

test("the table in docs/hosts.md comes from the host table", async () => {
  const page = readFileSync("docs/hosts.md", "utf8").replace(
    /(?<=<!-- generated: support -->\n).*(?=\n<!-- end -->)/s,
    () => SUPPORT,
  );
  expect(page).toContain(SUPPORT);
  await expect(page).toMatchFileSnapshot("../../docs/hosts.md");
});

test("a host counts as tested only on the version that the real tests run", () => {
  const tested = HOSTS.filter((host) => host.testedVersion).map((host) => [host.id, host.testedVersion]);
  expect(Object.fromEntries(tested)).toEqual(
    Object.fromEntries(Object.entries(PINNED).map(([id, { version }]) => [id, version])),
  );
});
