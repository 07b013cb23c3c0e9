// Turns --pick and --text into one answer a question. Where a flag could mean two questions, it asks and never guesses.
import { type Answer, findOption, type Prompt } from "../../backend/questions/payload.ts";
import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";

export function answersFromFlags(prompts: Prompt[], picks: string[], texts: string[]): Answer[] {
  const answers: Answer[] = prompts.map(() => ({ selected: [] }));
  const isInOrder =
    picks.length === prompts.length && prompts.every((prompt, at) => findOption(prompt, picks[at] ?? ""));
  for (const [position, pick] of picks.entries()) {
    const [index, label] = isInOrder ? [position, pick] : placePick(prompts, pick);
    answers[index]?.selected.push(label);
  }
  const addText = (index: number, text: string): void => {
    const answer = answers[index];
    if (answer) answer.text = answer.text ? `${answer.text}\n${text}` : text;
  };
  const unplaced: string[] = [];
  for (const text of texts) {
    // With one question, "1=2 is false" is just what the person wants to say.
    const placed = prompts.length > 1 ? splitPlace(prompts, text) : ([0, text] as const);
    if (placed) addText(...placed);
    else unplaced.push(text);
  }
  const open = answers.flatMap(({ selected, text }, index) => (selected.length === 0 && !text ? [index] : []));
  if (unplaced.length > 0 && unplaced.length !== open.length) {
    throw new KitError(
      "ambiguous",
      "It is not clear which question --text answers. Give its number, as in --text 2=TEXT.",
    );
  }
  for (const [position, text] of unplaced.entries()) addText(open[position] ?? 0, text);
  return answers;
}

function placePick(prompts: Prompt[], pick: string): readonly [number, string] {
  const [only, another] = prompts.flatMap((prompt, index) => (findOption(prompt, pick) ? [index] : []));
  const shown = oneLine(pick, 60);
  if (only !== undefined && another === undefined) return [only, pick];
  if (only !== undefined) {
    throw new KitError(
      "ambiguous",
      `Several questions offer "${shown}". Give the number, as in --pick "${only + 1}=${shown}".`,
    );
  }
  const placed = splitPlace(prompts, pick);
  if (placed) return placed;
  const labels = prompts.flatMap(({ options }) => options.map(({ label }) => `"${oneLine(label)}"`));
  const advice = labels.length > 0 ? `Pick from ${labels.join(", ")}, or answer` : "Answer";
  throw new KitError("invalid_input", `There is no option "${shown}". ${advice} in your own words with --text.`);
}

/** `2=VALUE` or `HEADER=VALUE`. */
function splitPlace(prompts: Prompt[], flag: string): readonly [number, string] | undefined {
  const [, place, value = ""] = /^([^=]+)=(.*)$/s.exec(flag) ?? [];
  const [only, another] = prompts.flatMap(({ header }, index) =>
    place === String(index + 1) || place?.toLowerCase() === header.toLowerCase() ? [index] : [],
  );
  return only === undefined || another !== undefined ? undefined : [only, value];
}
