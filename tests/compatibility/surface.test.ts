// Users script against everything in these snapshots. A line may be added; one that changes or goes is a break.
// After an addition: npx vitest run tests/compatibility/surface.test.ts -u
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { OPERATIONS } from "../../src/backend/all-operations.ts";
import { COMMAND_SETS } from "../../src/cli/command-table.ts";
import { jsonSchemaOf } from "../../src/http/input.ts";
import { endpointsOf } from "../../src/http/routes.ts";
import { HELP } from "../../src/http/settings.ts";
import { RULES } from "../../src/kit/rules/all.ts";
import { TOOLS } from "../../src/mcp/tools.ts";
import { plainProject, repositoryRoot } from "../support/scratch.ts";
import { serve } from "../support/server.ts";
import { fieldLines } from "./field-lines.ts";

const manifest = JSON.parse(readFileSync(join(repositoryRoot, "package.json"), "utf8"));

function matches(name, blocks) {
  return expect(`${blocks.join("\n")}\n`).toMatchFileSnapshot(`snapshots/${name}.txt`);
}

const block = (title, lines) => [title, ...lines.map((line) => `  ${line}`)].join("\n");

/** A help text's usage and flags, without the prose, which is free to change. */
function signatureOf(help) {
  const flags = help.matchAll(/^ {2}((?:-\w, )?--\S+(?: \S+)?) {2}(.*)/gm);
  return block(
    /^Usage: (.*)/m.exec(help)[1],
    [...flags].map(([, flag, text]) => (text.includes("(repeatable)") ? `${flag} (repeatable)` : flag)).sort(),
  );
}

function optionLine([name, { value, short, choices, ...spec }]) {
  const traits = ["required", "many", "number"].filter((trait) => spec[trait]);
  return [`--${name}`, short && `-${short}`, choices?.join("|") ?? value, ...traits].filter(Boolean).join(" ");
}

test("the package keeps its programs, and each subpath its exports and declared types", async () => {
  const blocks = [block("programs", Object.keys(manifest.bin))];
  for (const [subpath, { types, default: file }] of Object.entries(manifest.exports)) {
    if (!types) {
      blocks.push(subpath);
      continue;
    }
    const exported = Object.keys(await import(pathToFileURL(join(repositoryRoot, file)).href)).sort();
    const declared = readFileSync(join(repositoryRoot, types), "utf8").replace(/\/\*[\s\S]*?\*\//g, "");
    blocks.push(block(`${subpath} exports ${exported.join(", ")}`, declared.match(/^.*\S.*$/gm)));
  }
  await matches("library", blocks);
});

test("every command keeps its arguments, flags and other spellings", async () => {
  const blocks = [];
  for (const { summaries, aliases = {}, load } of COMMAND_SETS) {
    for (const { name, usage = "", options } of (await load()).commands) {
      if (!(name in summaries)) continue;
      const spellings = Object.keys(aliases).filter((alias) => aliases[alias] === name);
      const lines = [...spellings.map((alias) => `also: ${alias}`), ...Object.entries(options).map(optionLine).sort()];
      blocks.push(block(`agent-handoff ${name} ${usage}`.trim(), lines));
    }
  }
  const checkState = signatureOf((await plainProject().check(["--help"])).stdout);
  await matches("commands", [...blocks.sort(), checkState, signatureOf(HELP)]);
});

test("every rule keeps its id and severity", async () => {
  await matches("rules", RULES.map(({ id, severity }) => `${id} ${severity}`).sort());
});

test("the server keeps its routes, and each operation its input and output", async () => {
  const { body } = await (await serve(plainProject())).request("GET", "/api/openapi.json");
  const routes = Object.entries(body.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { operationId, responses }]) => {
      const statuses = Object.keys(responses).filter((status) => status !== "default");
      return `${path} ${method.toUpperCase()} ${statuses.join(",")} ${operationId.replace(/_\d$/, "")}`;
    }),
  );
  await matches("routes", routes.sort());

  const served = new Set(endpointsOf(OPERATIONS).map(({ operation }) => operation));
  const firstWithOutput = new Map();
  const blocks = [...served]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, input, output }) => {
      const fields = fieldLines(jsonSchemaOf(output, "output"), "out");
      const twin = fields.length > 3 && firstWithOutput.get(fields.join());
      if (!twin) firstWithOutput.set(fields.join(), name);
      return block(name, [...fieldLines(jsonSchemaOf(input, "input"), "in"), ...(twin ? [`out: as ${twin}`] : fields)]);
    });
  await matches("operations", blocks);
});

test("the MCP server keeps its tools and their inputs", async () => {
  const blocks = TOOLS.map(({ operation: { name, readOnly, input } }) =>
    block(readOnly ? `${name} (read-only)` : name, fieldLines(jsonSchemaOf(input, "input"), "in")),
  );
  await matches("mcp-tools", blocks.sort());
});
