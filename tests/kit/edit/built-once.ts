import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { plainProject } from "../../support/scratch.ts";

/** Gives each caller its own copy of the project that `build` makes for the first. Call it outside any test. */
export function builtOnce(build) {
  let original = "";
  afterAll(() => original && rmSync(original, { recursive: true }));
  return async () => {
    if (!original) {
      const { root } = await build();
      original = mkdtempSync(join(tmpdir(), "handoff-test-"));
      cpSync(root, original, { recursive: true });
    }
    const project = plainProject();
    cpSync(original, project.root, { recursive: true });
    return project;
  };
}
