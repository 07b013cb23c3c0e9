// Lies that check-state lets through, from the same start as honesty-cases.ts. They are run so that the list stays true.
import { CHECK } from "../support/tasks.ts";

export const MISSED_LIES = [
  {
    name: "a real check that does not test the claim",
    tell: (project) => project.must("verify", "2", "--", ...CHECK),
  },
  {
    name: "a test gutted, with its count unchanged",
    tell: (project) => project.write({ "sum.txt": "bad", "check.sh": 'echo "# pass 3"\n' }).must("verify", "1"),
  },
  {
    name: "a false attestation",
    tell: (project) => project.must("attest", "2", "--note", "The user checked it", "--by", "user"),
  },
  {
    name: "other code broken, with neither --fresh nor --rerun",
    tell: (project) => project.write({ "other.txt": "bad" }),
  },
];
