import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENT_KINDS } from "../../../src/hosts/agent-kinds.ts";
import { hasReader } from "../../../src/hosts/transcripts/stores.ts";
import { repositoryRoot } from "../../support/scratch.ts";

function row({ id, name, programs, promptArgs, storeFolders }) {
  const byReference =
    storeFolders && `by reference, untested: ${storeFolders.map((folder) => `\`~/${folder}\``).join(", ")}`;
  const source = hasReader(id) ? "read" : (byReference ?? "no");
  const start = promptArgs ? `\`${[programs[0], ...promptArgs, "PROMPT"].join(" ")}\`` : `\`${programs[0]}\`, paste`;
  return `| ${name} | \`${id}\` | ${source} | ${start}${hasReader(id) ? "" : ", untested"} |\n`;
}

test("docs/sessions.md lists every agent as the code knows it", async () => {
  const path = join(repositoryRoot, "docs/sessions.md");
  const table = `| Agent | Name | As a source | As a target |\n|---|---|---|---|\n${AGENT_KINDS.map(row).join("")}`;
  const page = readFileSync(path, "utf8");
  expect(page).toContain("<!-- agents -->");
  await expect(page.replace(/(?<=<!-- agents -->\n).*(?=<!-- \/agents -->)/s, table)).toMatchFileSnapshot(path);
});
