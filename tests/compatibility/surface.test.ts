import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { COMMAND_SETS } from "../../src/cli/command-table.ts";
import { jsonSchemaOf } from "../../src/http/input.ts";
import { HELP } from "../../src/http/settings.ts";
import { RULES } from "../../src/kit/rules/all.ts";
import { TOOLS } from "../../src/mcp/tools.ts";
import { plainProject, repositoryRoot } from "../support/scratch.ts";
import { serve } from "../support/server.ts";

const read = (path) => readFileSync(join(repositoryRoot, path), "utf8");
const flagsIn = (help) => help.match(/(?<=^ {2}(?:-\w, )?)--[\w-]+/gm);

async function namesToday() {
  const project = plainProject();
  const names = {
    rules: RULES.map(({ id }) => id),
    "check-state": flagsIn((await project.check(["--help"])).stdout),
    "agent-handoff-server": flagsIn(HELP),
  };
  for (const name of COMMAND_SETS.flatMap(({ summaries }) => Object.keys(summaries)))
    names[`agent-handoff ${name}`] = flagsIn((await project.must(...name.split(" "), "--help")).stdout);
  for (const { operation } of TOOLS)
    names[`tool ${operation.name}`] = Object.keys(jsonSchemaOf(operation.input, "input").properties ?? {});
  const { body } = await (await serve(project)).request("GET", "/api/openapi.json");
  for (const [path, methods] of Object.entries(body.paths))
    names[`route ${path}`] = Object.keys(methods).map((method) => method.toUpperCase());
  for (const [subpath, { default: file }] of Object.entries(JSON.parse(read("package.json")).exports))
    if (file) names[`import ${subpath}`] = Object.keys(await import(pathToFileURL(join(repositoryRoot, file)).href));
  return names;
}

test("every command, flag, rule, tool, route and export that was documented is still there", async () => {
  const today = await namesToday();
  const lost = [...read("tests/compatibility/documented.txt").matchAll(/^([^#].*?):(.*)$/gm)].flatMap(
    ([, owner, names]) =>
      today[owner]
        ? (names.match(/\S+/g) ?? []).filter((name) => !today[owner].includes(name)).map((name) => `${owner} ${name}`)
        : owner,
  );
  expect(lost).toEqual([]);
});
