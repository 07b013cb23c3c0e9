// One test proves one item. Items and tests are matched so that as many items as possible have one.
import type { Shortfall } from "../../proof/verdict.ts";
import { groupBy } from "../../system/group-by.ts";
import { type Proof, strongIn } from "../state/judgement.ts";
import type { Item } from "../state/model.ts";
import { proofIn, type Support, wasMadeFor } from "./support.ts";

export interface Claimant {
  item: Item;
  /** The tests that could be its own, the likeliest first. */
  tests: { key: string; name: string | undefined }[];
  /** By `--test`. */
  isNamed?: boolean | undefined;
  /** Claimants of a lower turn choose first. Those of the same turn came together. */
  turn: string;
}

export function unproven({ verdict, why }: Shortfall): Proof {
  return { verdict, why, flips: [], flipKeys: [] };
}

export function testsOf({ flips, flipKeys }: Proof): Claimant["tests"] {
  return flipKeys.map((key, index) => ({ key, name: flips[index] }));
}

const FILLER = /^(?:test|that|with|when|then|from|work|shou|the|and|are|for|can|has|not|its|add|use)$/;

function stemsOf(text: string): string[] {
  const words =
    text
      .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
      .toLowerCase()
      .match(/[\p{L}\d]{3,}/gu) ?? [];
  return words.map((word) => word.replace(/(?<=...)e?s$/, "").slice(0, 4)).filter((stem) => !FILLER.test(stem));
}

/** How many words the name of a test has in common with a claim. */
export function likenessOf({ claim }: Item, name = ""): number {
  const stems = new Set(stemsOf(claim));
  return new Set(stemsOf(name).filter((stem) => stems.has(stem))).size;
}

/** Each claimant that is left out maps to undefined. Wording only decides between items that want the same test. */
export function matchTests(claimants: Claimant[]): Map<Item, string | undefined> {
  const ranked = claimants.map((claimant) => {
    const scored = claimant.tests.map(({ key, name }) => ({ key, score: likenessOf(claimant.item, name) }));
    const keys = scored.sort((a, b) => b.score - a.score).map(({ key }) => key);
    return { ...claimant, keys, score: scored[0]?.score ?? 0 };
  });
  type Ranked = (typeof ranked)[number];
  let holders = new Map<string, Ranked>();
  const seat = (claimant: Ranked, tried = new Set<string>()): boolean => {
    const key =
      claimant.keys.find((each) => !holders.has(each)) ??
      claimant.keys.find((each) => !tried.has(each) && tried.add(each) && seat(holders.get(each) as Ranked, tried));
    if (key !== undefined) holders.set(key, claimant);
    return key !== undefined;
  };
  // With fewer tests than items, and nothing to tell whose they are, none of those items gets one.
  const groups = groupBy(
    ranked,
    ({ isNamed, score, turn }) => `${isNamed ? 0 : score > 0 ? 1 : 2} ${turn} ${999 - score}`,
  );
  for (const place of [...groups.keys()].sort()) {
    const [group = [], before] = [groups.get(place), new Map(holders)];
    const leftOut = group.filter((claimant) => !seat(claimant));
    if (!leftOut[0]) continue;
    holders = before;
    for (const claimant of group)
      if (!leftOut.some(({ keys }) => keys.some((key) => claimant.keys.includes(key)))) seat(claimant);
  }
  const matched = new Map<Item, string | undefined>(claimants.map(({ item }) => [item, undefined]));
  for (const [key, { item }] of holders) matched.set(item, key);
  return matched;
}

/** An item's own test comes first, and then those that no other item has. */
export function proofOf(
  { item, tests, isNamed }: Claimant,
  matched: Map<Item, string | undefined>,
  most = Number.POSITIVE_INFINITY,
): Proof {
  const [own, taken] = [matched.get(item), new Set(matched.values())];
  if (own === undefined) {
    const isSpare = tests.some(({ key }) => !taken.has(key));
    const why = isSpare
      ? `there are fewer tests than items, and nothing tells whose they are; \`verify ${item.number} --test TEXT\` names its own`
      : `it has no test of its own: each one that proves the change is another item's; if one is this item's, \`verify ${item.number} --test TEXT\` says so`;
    return unproven({ verdict: "shared", why });
  }
  const kept = [...tests.filter(({ key }) => key === own), ...tests.filter(({ key }) => !taken.has(key))].slice(
    0,
    most,
  );
  return {
    verdict: "proven",
    isNamed,
    flips: kept.flatMap(({ name }) => name || []),
    flipKeys: kept.map(({ key }) => key),
  };
}

export const LOST: Shortfall = {
  verdict: "weak",
  why: "the test that proved it has been edited or removed, and is not known to prove it still",
};

/** Each item's proof as the log stands now. It is lost if the pass that vouches for the item no longer had its test. */
export function creditItems(supports: Support[]): Map<Item, Proof> {
  const proofs = new Map<Item, Proof>();
  const claimants: (Claimant & { isKept: boolean })[] = [];
  for (const { item, passes } of supports) {
    const own = passes.flatMap((pass) => {
      const proof = wasMadeFor(pass.cited, item) && proofIn(pass.cited, item);
      return proof ? { ...pass, proof } : [];
    });
    const { cited, best, proof } = own.find((each) => each.proof.verdict === "proven") ?? own.at(-1) ?? {};
    if (!cited || !proof) continue;
    // An entry from before breaks keeps its grade until its item is verified again.
    const isKept = cited.judgement?.sides?.strong === undefined;
    const strong = strongIn(best?.judgement?.sides);
    const tests = testsOf(proof).filter(({ key }) => isKept || strong.some((test) => test.key === key));
    proofs.set(item, proof.verdict === "proven" && !isKept && !tests[0] ? unproven(LOST) : proof);
    if (tests[0]) claimants.push({ item, tests, isKept, isNamed: proof.isNamed, turn: `${cited.key} ${item.number}` });
  }
  const matched = matchTests(claimants);
  for (const claimant of claimants) if (!claimant.isKept) proofs.set(claimant.item, proofOf(claimant, matched));
  return proofs;
}
