// The facts about a change's tests, for callers that run nothing.
import { withChange } from "./change/change.ts";
import { type Fact, factsOf } from "./change/facts.ts";
import { readWorkingTree } from "./tree/working-tree.ts";

/** The old tests that were removed, skipped or changed since a commit. None if this clone does not have it. */
export async function readTestFacts({ root, base }: { root: string; base: string }): Promise<Fact[]> {
  const request = { tree: await readWorkingTree(root), base: { commit: base } };
  const facts = await withChange(request, async (change) => (change ? factsOf(change) : []));
  return facts.filter(({ kind }) => kind === "weakened" || kind === "changed");
}
