// The AskUserQuestion payload, and a person's answers to it.
import * as z from "zod";
import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";

const words = (most: number): z.ZodString => z.string().trim().min(1).max(most);

const optionSchema = z.strictObject({
  label: words(200),
  description: z.string().max(2000),
  preview: z.string().max(20_000).optional(),
  /** Picking it means that the assumption which the question names is true. */
  confirms: z.boolean().optional(),
  /** Picking it starts another agent, and the asker is done. */
  handoff: z
    .strictObject({
      target: z.string(),
      repo: z.string().optional(),
      summary: words(500),
      details: z.string().max(20_000).optional(),
    })
    .optional(),
});

/** A stored one may have no options, and then takes only free text. */
export const promptSchema = z.strictObject({
  question: words(20_000),
  header: words(60),
  multiSelect: z.boolean().default(false),
  options: z.array(optionSchema),
});

function unique<Field extends string>(field: Field): (list: Record<Field, string>[], check: z.RefinementCtx) => void {
  return (list, check) => {
    const seen = list.map((entry) => entry[field].toLowerCase());
    const index = seen.findIndex((text, at) => seen.indexOf(text) < at);
    if (index >= 0) check.addIssue({ code: "custom", path: [index, field], message: "repeats an earlier one" });
  };
}

export const promptsSchema = z
  .array(promptSchema.extend({ options: z.array(optionSchema).min(2).max(4).superRefine(unique("label")) }))
  .min(1)
  .max(4)
  .superRefine(unique("question"));

export const payloadSchema = z.object({ questions: promptsSchema });

export const answerSchema = z.strictObject({
  /** Labels, kept apart because a label may hold a comma. */
  selected: z.array(z.string()).max(4).default([]),
  /** The person's own words, instead of a choice or beside it. */
  text: z.string().trim().max(20_000).optional(),
});

export type Option = z.output<typeof optionSchema>;
export type Prompt = z.output<typeof promptSchema>;
export type Answer = z.output<typeof answerSchema>;

export function findOption({ options }: Prompt, label: string): Option | undefined {
  return options.find((option) => option.label.toLowerCase() === label.trim().toLowerCase());
}

/** Gives the answers with each label as the question spells it. */
export function checkAnswers(prompts: Prompt[], answers: Answer[]): Answer[] {
  if (answers.length > prompts.length) {
    throw new KitError("invalid_input", `There are more answers than the ${prompts.length} asked for. Give one each.`);
  }
  return prompts.map((prompt, index) => {
    const { selected = [], text } = answers[index] ?? {};
    const fail = (problem: string): KitError =>
      new KitError(
        "invalid_input",
        `Question ${index + 1} (${oneLine(prompt.header)}) ${problem}. ${howToAnswer(prompt)}`,
      );
    const unknown = selected.find((label) => !findOption(prompt, label));
    if (unknown !== undefined) throw fail(`has no option "${oneLine(unknown, 60)}"`);
    const picked = prompt.options.filter((option) => selected.some((label) => findOption(prompt, label) === option));
    if (picked.length > 1 && !prompt.multiSelect) throw fail("takes only one option");
    if (picked.length === 0 && !text) throw fail("has no answer");
    // The words may well be "no", and what such an option does cannot be taken back.
    const binding = text ? picked.find(({ confirms, handoff }) => confirms || handoff) : undefined;
    if (binding) {
      const effect = binding.confirms ? "confirms the assumption" : "starts another agent";
      throw fail(`has both your own words and "${oneLine(binding.label, 60)}", which ${effect}. Give one of the two`);
    }
    return { selected: picked.map(({ label }) => label), text: text || undefined };
  });
}

function howToAnswer({ options }: Prompt): string {
  const labels = options.map(({ label }) => `"${oneLine(label)}"`).join(", ");
  return labels ? `Pick from ${labels}, or answer in your own words.` : "Answer in your own words.";
}

export function pickedOptions(prompts: Prompt[], answers: Answer[]): Option[] {
  return prompts.flatMap(({ options }, index) =>
    options.filter(({ label }) => answers[index]?.selected.includes(label)),
  );
}

export function answerText({ selected, text }: Answer): string {
  return [...selected, ...(text ? [text] : [])].join("; ");
}

/** What a person must know before picking it. */
export function describeOption({ description, confirms, handoff }: Option): string {
  const where = handoff?.repo ? ` in ${handoff.repo}` : "";
  const starts = handoff && `[starts ${handoff.target}${where}: ${handoff.summary}]`;
  return [description, confirms && "[confirms the assumption]", starts].filter(Boolean).join(" ");
}
