import { expect, test } from "vitest";
import { findToken } from "../../../src/backend/changesets/github.ts";

test.each([
  ["github.com", "GH_TOKEN", "GITHUB_TOKEN"],
  ["acme.ghe.com", "GH_TOKEN", "GITHUB_TOKEN"],
  ["git.acme.example", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
])("%s takes %s, then %s, and no other", (host, first, second) => {
  const names = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
  const without = (...unset) =>
    findToken(
      { host },
      { PATH: "", ...Object.fromEntries(names.map((name) => [name, unset.includes(name) ? "" : name])) },
    );
  expect([without(), without(first), without(first, second)]).toEqual([first, second, undefined]);
});
