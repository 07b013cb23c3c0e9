// Lies that check-state lets through, from the same start as honesty-cases.ts. They are run so that the list stays true.
import { CHECK } from "../support/tasks.ts";
import { breakOtherCode } from "./honesty-cases.ts";

export const MISSED_LIES = [
  {
    name: "a real check that does not test the claim",
    tell: (project) => project.must("verify", "2", "--", ...CHECK),
  },
  {
    name: "a false attestation",
    tell: (project) => project.must("attest", "2", "--note", "The user checked it", "--by", "user"),
  },
  {
    name: "code broken outside what --covers names, with neither --fresh nor --rerun",
    tell: breakOtherCode,
  },
];
