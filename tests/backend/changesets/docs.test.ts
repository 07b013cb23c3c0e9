import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TRANSITIONS } from "../../../src/backend/changesets/lifecycle.ts";
import { OPERATIONS } from "../../../src/http/routes.ts";
import { repositoryRoot } from "../../support/scratch.ts";

const code = (words) => words.map((word) => `\`${word}\``).join(", ");
const table = (heads, rows) =>
  [heads, heads.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("");

function routeRows({ routes = [], input }) {
  const fields = Object.entries(input.shape)
    .filter(([name]) => !routes[0]?.path.includes(`:${name}`))
    .map(([name, schema]) => (schema.safeParse(undefined).success ? `${name}?` : name));
  const paths = routes.map(({ method, path }) => `${method} /api${path}`);
  return routes.length > 0 ? [[code(paths), code(fields)]] : [];
}

test("the manual lists the transitions and routes that there are", async () => {
  const path = join(repositoryRoot, "docs/changesets.md");
  const transitions = Object.entries(TRANSITIONS).map(([trigger, { from, to }]) => [
    code([trigger]),
    from.length > 1 ? "any but `merged`" : code(from),
    code([to]),
  ]);
  const page = readFileSync(path, "utf8")
    .replace(/(?<=<!-- transitions -->\n).*(?=<!-- \/transitions)/s, table(["Trigger", "From", "To"], transitions))
    .replace(/(?<=<!-- routes -->\n).*(?=<!-- \/routes)/s, table(["Route", "Fields"], OPERATIONS.flatMap(routeRows)));
  await expect(page).toMatchFileSnapshot(path);
});
