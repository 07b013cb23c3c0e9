import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repositoryRoot } from "../support/scratch.ts";

const page = readFileSync(join(repositoryRoot, "docs/coming-from.md"), "utf8");
const testFilesIn = (text) => [...text.matchAll(/\]\(\.\.\/(tests\/[^)]+\.test\.ts)\)/g)].map(([, path]) => path);

test("every row of the comparison links to a test that exists, or says that it is untested", () => {
  const rows = page.split("\n").filter((line) => /^\|(?!-| You used \|)/.test(line));
  expect(rows.length).toBeGreaterThan(50);
  const lastCell = (row) => row.split("|").at(-2);
  const isBacked = (cell) => testFilesIn(cell).length > 0 || cell.includes("untested");
  expect(rows.filter((row) => !isBacked(lastCell(row)))).toEqual([]);
  expect(testFilesIn(page).filter((path) => !existsSync(join(repositoryRoot, path)))).toEqual([]);
});
