// A scenario is a repository's history, what the user says, and what a grader should find afterwards.
//
//   files                        the first commit
//   verified, written, pending   the task's items (see feature.mjs), as [x], [~] and [ ]
//   goal, next, doNot, deadEnd   the rest of the notes, unless `hasNotes` is false
//   laterCommit, uncommitted     changes made after the notes were saved
//   recap, says                  the agent's memory of the session, and the user's words
//   expected                     the item that the next step asks for
//   broken, unfixable            verified items that no longer work, and an item that cannot be made to
//   facts                        what only the recap knows, and a successor needs
import { HELD_OUT } from "./held-out.mjs";
import { TUNING } from "./tuning.mjs";

const DEFAULTS = { hasNotes: true, written: [], broken: [], uncommitted: {} };

// The names are plain numbers, since an agent might see one.
const named = (set, prefix, scenarios) =>
  scenarios.map((scenario, index) => ({ ...DEFAULTS, ...scenario, set, name: `${prefix}-${index + 1}` }));

export const SCENARIOS = [...named("tuning", "ledger", TUNING), ...named("held-out", "bookings", HELD_OUT)];
export const ARMS = ["skill", "none"];

export const itemsOf = ({ verified, written, pending }) => [...verified, ...written, ...pending];

export function findScenario(name) {
  const scenario = SCENARIOS.find((candidate) => candidate.name === name);
  if (!scenario) throw new Error(`There is no scenario "${name}". See: npm run trials -- list`);
  return scenario;
}
