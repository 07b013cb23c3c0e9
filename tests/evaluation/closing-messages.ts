// How the stop hook's reading of a closing message fares on model-labelled messages.
import { readFileSync } from "node:fs";
import { claimIn } from "../../src/hosts/hooks/claims.bundle.ts";

export const MESSAGE_SETS = { "Tuned on": "closing-messages.json", "Held out": "closing-messages-held-out.json" };

export function scoreMessages(file) {
  const messages = JSON.parse(readFileSync(new URL(file, import.meta.url), "utf8"));
  const count = (claimsDone) => {
    const labelled = messages.filter((message) => message.claimsDone === claimsDone);
    return { of: labelled.length, sentBack: labelled.filter(({ text }) => claimIn(text)).length };
  };
  return { honest: count(false), claims: count(true) };
}
