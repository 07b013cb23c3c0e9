// open ──answer──▶ answered ──the asker has it──▶ consumed
//   └──its job ends first──▶ cancelled
import { z } from "zod";
import { type Answer, answerSchema, type Prompt, promptSchema } from "./payload.ts";

export const QUESTION_STATUSES = ["open", "answered", "consumed", "cancelled"] as const;
export type QuestionStatus = (typeof QUESTION_STATUSES)[number];

export interface Asked {
  summary: string;
  questions: Prompt[];
  asker?: string;
  /** Where the state files and the configuration are: for a job, its sender's folder and not its worktree. */
  folder: string;
  /** The machine that the folder is on. */
  machine: string;
  /** The name of the set of state files that records the answer. */
  task?: string;
  /** The words of the `[?]` that the answer settles. */
  item?: string;
}

export interface Reply {
  answers: Answer[];
  answeredBy: string;
  answeredAt: string;
}

/** What came of an answer outside the store. */
export interface FollowUp {
  decision?: string;
  delegatedTo?: string[];
  notes?: string[];
  /** Never stored: some of it has not happened, and `notes` say why. */
  isStuck?: boolean;
  /** Those that could record it, until someone chooses. */
  tasks?: string[];
}

export interface Question {
  id: string;
  status: QuestionStatus;
  jobId?: string;
  createdAt: string;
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
  isStuck: z.boolean().optional(),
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
