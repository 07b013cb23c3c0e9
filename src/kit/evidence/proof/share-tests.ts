// Gives the strong tests of one run to the items that it was made for.
import { nameSome } from "../../../proof/change/test-names.ts";
import type { Strength, StrongTest } from "../../../proof/verdict.ts";
import { oneLine } from "../../../system/text.ts";
import { MOST_NAMES, type Proof } from "../../state/judgement.ts";
import type { Item } from "../../state/model.ts";
import { type Claimant, LOST, likenessOf, matchTests, proofOf, testsOf, unproven } from "../credit.ts";

export interface Wish {
  item: Item;
  /** Its proof so far. */
  held?: Proof | undefined;
  /** A piece of its test's name. */
  test?: string | undefined;
  /** It may keep its tests, and gets no other. */
  isRefresh?: boolean;
  /** Its proof, whatever the tests. */
  settled?: Proof;
}

/** `holders` are the task's other items. With `only`, no other test can be credited anew. */
export function shareTests(
  { strong, shortfall }: Pick<Strength, "strong" | "shortfall">,
  wishes: Wish[],
  holders: Wish[],
  only?: StrongTest[],
): Map<Item, Proof> {
  const proofs = new Map<Item, Proof>();
  const claimants = holders.flatMap(({ item, held }): Claimant | [] =>
    held?.flipKeys[0] ? { item, tests: testsOf(held), isNamed: held.isNamed, turn: `1 ${item.number}` } : [],
  );
  const asking: Claimant[] = [];
  for (const { item, held, test, isRefresh, settled } of wishes) {
    const kept = (held ? testsOf(held) : []).flatMap(({ key, name }) => {
      const still = strong.find((each) => each.key === key);
      return still ? { key, name: still.name || name } : [];
    });
    const isNamed = test !== undefined || (held?.isNamed && kept.length > 0);
    const spare = strong.filter(
      ({ key, name }) =>
        name && !kept.some((each) => each.key === key) && (only?.some((each) => each.key === key) ?? true),
    );
    const tests =
      test !== undefined ? named([...kept, ...spare], test) : isNamed || isRefresh ? kept : [...kept, ...spare];
    const why = `no test that proves the change is named like "${oneLine(test ?? "", 60)}"; ${shortfall?.why ?? `there are ${nameSome(strong.map(({ name }) => name))}`}`;
    const cause =
      test !== undefined
        ? { verdict: "weak" as const, why }
        : isRefresh && shortfall?.verdict !== "unchanged"
          ? LOST
          : (shortfall ?? LOST);
    if (settled || !tests[0]) proofs.set(item, settled ?? unproven(cause));
    else asking.push({ item, tests, isNamed, turn: test !== undefined ? "0" : kept[0] ? `1 ${item.number}` : "2" });
  }
  // An item that is not verified yet keeps a test that is named after it from one that it is not named after.
  for (const { item, held } of strong.length < wishes.length + holders.length ? holders : []) {
    const isIts = ({ name }: StrongTest): boolean =>
      likenessOf(item, name) > 0 && asking.every((other) => likenessOf(other.item, name) === 0 && other.turn === "2");
    const tests = held ? [] : strong.filter(isIts);
    if (tests[0]) claimants.push({ item, tests, turn: "3" });
  }
  const matched = matchTests([...claimants, ...asking]);
  for (const claimant of asking) {
    const proof = proofOf(claimant, matched, MOST_NAMES);
    // A weak test may be the very one that was written for it.
    proofs.set(claimant.item, proof.why && shortfall ? { ...proof, why: `${shortfall.why}; and ${proof.why}` } : proof);
  }
  return proofs;
}

function named(tests: Claimant["tests"], text: string): Claimant["tests"] {
  const having = tests.filter(({ name }) => name?.toLowerCase().includes(text.toLowerCase()));
  const exact = having.filter(({ name }) => name?.split(" > ").at(-1) === text);
  return exact[0] ? exact : having;
}
