import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { type Sql, type SqlValue, updateRow } from "../store/sql.ts";
import type { Transaction } from "../store/store.ts";
import { answerText } from "./payload.ts";
import type { Question, Reply } from "./question.ts";

interface QuestionRow {
  id: string;
  status: Question["status"];
  job_id: string | null;
  created_at: string;
  asked: string;
  reply: string | null;
  follow_up: string | null;
}

/** Oldest first. `condition` is SQL of ours. */
export async function selectQuestions(sql: Sql, condition: string, values: SqlValue[] = []): Promise<Question[]> {
  const rows = await sql.query<QuestionRow>(`SELECT * FROM questions WHERE ${condition} ORDER BY seq`, values);
  return rows.map((row) => ({
    id: row.id,
    status: row.status,
    jobId: row.job_id ?? undefined,
    createdAt: row.created_at,
    asked: JSON.parse(row.asked),
    reply: row.reply === null ? undefined : JSON.parse(row.reply),
    followUp: row.follow_up === null ? undefined : JSON.parse(row.follow_up),
  }));
}

export async function readQuestion(sql: Sql, id: string): Promise<Question> {
  const [question] = await selectQuestions(sql, "id = $1", [id]);
  if (question) return question;
  throw new KitError("not_found", `There is no question "${oneLine(id, 60)}". \`agent-handoff questions\` lists them.`);
}

/** The answer without the dispatcher's frame, for an asker that is not one of our agents. */
export async function answerWords(sql: Sql, id: string): Promise<string> {
  return (await readQuestion(sql, id)).reply?.answers.map(answerText).join("\n") ?? "";
}

const STATUS_BEFORE = { answered: "open", cancelled: "open", consumed: "answered" } as const;

/** False if it was not in the status that leads there. */
export async function advance(
  transaction: Transaction,
  id: string,
  to: keyof typeof STATUS_BEFORE,
  reply?: Reply,
): Promise<boolean> {
  const change = { status: to, reply: reply && JSON.stringify(reply) };
  const row = await updateRow<QuestionRow>(transaction, "questions", { id, status: STATUS_BEFORE[to] }, change);
  const data = { jobId: row?.job_id ?? undefined };
  if (row) await transaction.record({ type: `question.${to}`, subject: id, actor: reply?.answeredBy, data });
  return row !== undefined;
}
