// open ──answer──▶ answered ──the asker has it──▶ consumed
//   └──its job ends first──▶ cancelled
import * as z from "zod";
import { type Answer, answerSchema, type Prompt, promptSchema } from "./payload.ts";

export const QUESTION_STATUSES = ["open", "answered", "consumed", "cancelled"] as const;

/** `task` names the state files that record the answer, and `item` is the words of the `[?]` that it settles. */
export interface Asked extends Pick<QuestionView, "summary" | "questions" | "asker" | "task" | "item"> {
  /** Where the state files and the configuration are: for a job, its sender's folder and not its worktree. */
  folder: string;
  /** The machine that the folder is on. */
  machine: string;
}

export type Reply = Required<Pick<QuestionView, "answers" | "answeredBy" | "answeredAt">>;

/** What came of an answer outside the store. */
export type FollowUp = Pick<QuestionView, "decision" | "delegatedTo" | "notes" | "isStuck" | "tasks">;

export interface Question extends Pick<QuestionView, "id" | "status" | "jobId" | "createdAt"> {
  asked: Asked;
  reply?: Reply;
  /** Absent until all of it is done. */
  followUp?: FollowUp;
}

const text = z.string().optional();

export const questionView = z.object({
  id: z.string(),
  status: z.enum(QUESTION_STATUSES),
  summary: z.string(),
  asker: text,
  jobId: text,
  task: text,
  item: text,
  createdAt: z.string(),
  questions: z.array(promptSchema),
  answers: z.array(answerSchema).optional(),
  answeredBy: text,
  answeredAt: text,
  /** The answer as the asker gets it. */
  message: text,
  decision: text,
  delegatedTo: z.array(z.string()).optional(),
  notes: z.array(z.string()).optional(),
  /** Never stored: some of what follows from the answer has not happened, and `notes` say why. */
  isStuck: z.boolean().optional(),
  /** Those that could record it, until someone chooses. */
  tasks: z.array(z.string()).optional(),
});

export type QuestionView = z.output<typeof questionView>;

export function viewOf({ asked, reply, followUp, ...question }: Question): QuestionView {
  const message = reply && resumeMessage(question.id, asked.questions, reply.answers);
  return { ...question, ...asked, ...reply, ...followUp, message };
}

export function resumeMessage(id: string, prompts: Prompt[], answers: Answer[]): string {
  const parts = prompts.map(({ question }, index) => {
    const { selected = [], text } = answers[index] ?? {};
    const lines = [
      ...selected.map((label) => `Answer: ${label}`),
      ...(text ? [`Answer, in their own words: ${text}`] : []),
    ];
    return [`${index + 1}. ${question}`, ...lines].join("\n").replaceAll("\n", "\n   ");
  });
  return [`[dispatcher] Human answered human_task ${id}:`, ...parts].join("\n");
}

/** What a job's agent is told once it has asked. */
export function endTurnAdvice(id: string): string {
  return `End your turn now, with the note: Handed off to a human as ${id}. Will resume on resolution.`;
}
