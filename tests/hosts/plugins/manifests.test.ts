// After a change to the host table or the version: npx vitest run tests/hosts/plugins/manifests.test.ts -u

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PI_EXTENSION } from "../../../src/hosts/install/hook-modules.ts";
import { repositoryRoot } from "../../support/scratch.ts";
import { manifests } from "./manifests.ts";

test.each(Object.entries(manifests()))("%s is current", async (file, text) => {
  await expect(text).toMatchFileSnapshot(join(repositoryRoot, file));
});

test("package.json names pi's files, and packs every manifest", () => {
  const { pi, files } = JSON.parse(readFileSync(join(repositoryRoot, "package.json"), "utf8"));
  expect(pi).toEqual({ skills: ["./SKILL.md"], extensions: [`./${PI_EXTENSION}`] });
  expect(Object.keys(manifests()).filter((file) => !files.some((entry) => file.startsWith(`${entry}/`)))).toEqual([]);
});
