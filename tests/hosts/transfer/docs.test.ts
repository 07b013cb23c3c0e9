import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENT_KINDS } from "../../../src/hosts/agent-kinds.ts";
import { hasReader } from "../../../src/hosts/transcripts/stores.ts";
import { repositoryRoot } from "../../support/scratch.ts";

function row({ id, name, programs, promptArgs, storeFolders }) {
  const source = hasReader(id) ? "read" : (storeFolders?.map((folder) => `\`~/${folder}\``).join(" ") ?? "no");
  const start = promptArgs ? `\`${[programs[0], ...promptArgs].join(" ")}\`` : "paste";
  return `| ${name} | \`${id}\` | ${source} | ${start} |\n`;
}

test("docs/sessions.md lists every agent as the code knows it", async () => {
  const path = join(repositoryRoot, "docs/sessions.md");
  const table = `| Agent | Name | As a source | As a target |\n|---|---|---|---|\n${AGENT_KINDS.map(row).join("")}`;
  const page = readFileSync(path, "utf8");
  expect(page).toContain("<!-- agents -->");
  await expect(page.replace(/(?<=<!-- agents -->\n).*(?=<!-- \/agents -->)/s, table)).toMatchFileSnapshot(path);
});
