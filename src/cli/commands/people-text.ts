import { answerText, describeOption } from "../../backend/questions/payload.ts";
import type { QuestionView } from "../../backend/questions/question.ts";
import { oneLine } from "../../system/text.ts";
import { fields } from "./layout.ts";

export function questionText(view: QuestionView): string {
  const head = fields({
    Question: `${view.id} (${view.status})`,
    Summary: view.summary,
    From: [view.asker, view.jobId].filter(Boolean).join(", "),
    Settles: view.item,
    "Answered by": view.answeredBy,
    Decision: view.decision,
    "Delegated to": view.delegatedTo?.join(", "),
    Note: view.notes?.join("\n"),
  });
  const prompts = view.questions.map(({ header, question, multiSelect, options }, index) => {
    const answer = view.answers?.[index];
    return [
      `${index + 1}. ${oneLine(header)}: ${question}${multiSelect ? " (one or more)" : ""}`,
      ...options.flatMap((option) => [
        `- ${oneLine(option.label)}: ${oneLine(describeOption(option))}`,
        ...(option.handoff?.details ? [`  It would be told: ${oneLine(option.handoff.details)}`] : []),
      ]),
      ...(answer ? [`Answer: ${answerText(answer)}`] : []),
    ]
      .join("\n")
      .replaceAll("\n", "\n   ");
  });
  return [head, ...prompts].join("\n\n");
}

export function answeredText({ id, jobId, decision, item, delegatedTo, isStuck }: QuestionView): string {
  const outcome = delegatedTo ? `Delegated as ${delegatedTo.join(", ")}.` : jobId && !isStuck && `${jobId} goes on.`;
  const recorded = decision && `Recorded as ${decision}${item ? `, on "${oneLine(item, 60)}"` : ""}.`;
  return [`Answered ${id}.`, recorded, outcome].filter(Boolean).join(" ");
}
