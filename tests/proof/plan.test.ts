import { expect, test } from "vitest";
import { secondsUnasked } from "../../src/proof/lab.ts";
import { scopesFor } from "../../src/proof/plan/scope.ts";
import { askForNames } from "../../src/proof/runners/ask-for-names.ts";
import { plainProject } from "../support/scratch.ts";

test.each([
  [1, 19],
  [20, 16],
  [30, 19],
  [100, 40],
])("beside a check of %i s, unasked experiments get %i s", (check, seconds) => {
  expect(secondsUnasked(check)).toBe(seconds);
});

test("a Go package's other files stay, and in a slow suite their tests are switched off", () => {
  const old = "package p\nfunc TestMain(m *M) {}\nfunc TestOld(t *T) {}\nfunc Testify() {}\n";
  const files = { "p/new_test.go": "package p\n", "p/old_test.go": old, "q/far_test.go": "package q\n" };
  const tree = { paths: () => Object.keys(files), links: new Set() };
  const change = { root: plainProject(files).root, tree, named: new Set(), mixed: new Map() };
  const narrowest = (only) => scopesFor(change, ["p/new_test.go"], new Map(), only)[0];
  expect(narrowest(undefined)).toEqual([{ path: "q/far_test.go" }]);
  expect(narrowest([{ file: "p/new_test.go", title: "TestNew" }])).toEqual([
    { path: "q/far_test.go" },
    { path: "p/old_test.go", text: old.replace("TestOld", "xTestOld") },
  ]);
});

test("go vet is left out of the extra runs, and never out of the user's own", () => {
  const { root } = plainProject({ "go.mod": "module p\n" });
  const flags = (isUnseen) => askForNames("go test ./...", { cwd: root, env: {} }, root, isUnseen).env.GOFLAGS;
  expect([flags(true), flags(false)].map((each) => each.includes("-vet=off"))).toEqual([true, false]);
});
