// The terminal picker. Everything that it shows was written by an agent, so it passes through `printable`.
import { cancel, intro, isCancel, log, multiselect, outro, select, text } from "@clack/prompts";
import { type Answer, describeOption, type Prompt } from "../../backend/questions/payload.ts";
import type { QuestionView } from "../../backend/questions/question.ts";
import { KitError } from "../../system/errors.ts";
import { oneLine, printable } from "../../system/text.ts";

const OWN_WORDS = -1;

export async function pickQuestion(questions: QuestionView[]): Promise<string> {
  const options = questions.map(({ id, summary, asker }) => ({
    value: id,
    label: oneLine(summary, 100),
    hint: oneLine([id, asker].filter(Boolean).join(", ")),
  }));
  return unlessCancelled(await select({ message: "Which question?", options }));
}

export async function pickAnswers({ id, asker, summary, item, questions }: QuestionView): Promise<Answer[]> {
  intro(oneLine(`${asker ?? "An agent"} asks (${id}): ${summary}`));
  if (item) log.info(oneLine(`Your answer settles the assumption: ${item}`));
  const answers: Answer[] = [];
  for (const [index, prompt] of questions.entries()) {
    const count = questions.length > 1 ? `${index + 1}/${questions.length} ` : "";
    answers.push(await pickAnswer(prompt, printable(`${count}${oneLine(prompt.header)}: ${prompt.question}`)));
  }
  outro("Sending your answer.");
  return answers;
}

async function pickAnswer(prompt: Prompt, message: string): Promise<Answer> {
  if (prompt.options.length === 0) return { selected: [], text: await typeWords(message) };
  for (const { label, preview, handoff } of prompt.options) {
    const more = [preview, handoff?.details && `${handoff.target} would be told: ${handoff.details}`].filter(Boolean);
    if (more.length > 0) log.message(printable([`${oneLine(label)}:`, ...more].join("\n")));
  }
  const options = [
    ...prompt.options.map((option, value) => ({
      value,
      label: oneLine(option.label),
      hint: oneLine(describeOption(option)),
    })),
    { value: OWN_WORDS, label: "Other", hint: "Type your own answer" },
  ];
  const picked = prompt.multiSelect
    ? unlessCancelled(await multiselect({ message, options, required: true }))
    : [unlessCancelled(await select({ message, options }))];
  return {
    selected: picked.flatMap((index) => prompt.options[index]?.label ?? []),
    text: picked.includes(OWN_WORDS) ? await typeWords("Your answer") : undefined,
  };
}

async function typeWords(message: string): Promise<string> {
  return unlessCancelled(await text({ message, validate: (value) => (value?.trim() ? undefined : "Type an answer.") }));
}

function unlessCancelled<Value>(value: Value): Exclude<Value, symbol> {
  if (!isCancel(value)) return value as Exclude<Value, symbol>;
  cancel("Cancelled.");
  throw new KitError("failed", "Nothing was answered, so the question is still open.");
}
