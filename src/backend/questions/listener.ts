import type { JobListener } from "../jobs/extensions.ts";
import { followUp } from "./follow-up.ts";
import { announce } from "./open.ts";
import { advance, selectQuestions } from "./table.ts";
import { openUnasked } from "./unasked.ts";

export const questionListener: JobListener = {
  async turnEnded(transaction, job, { question, reply }) {
    if (question) await openUnasked(transaction, job, question, reply);
  },
  // Not in `ask` itself, which runs in the agent's sandbox.
  async parked(context, job) {
    const open = await selectQuestions(await context.store(), "job_id = $1 AND status = 'open'", [job.id]);
    for (const question of open) await announce(context, question);
  },
  async resumed(transaction, _job, { waitedOn }) {
    await advance(transaction, waitedOn, "consumed");
  },
  // The answering process may have been killed before it got this far.
  async woken(context, { waitedOn }) {
    for (const question of await selectQuestions(await context.store(), "id = $1", [waitedOn])) {
      await followUp(context, question);
    }
  },
  async finished(transaction, job) {
    for (const { id } of await selectQuestions(transaction, "job_id = $1 AND status = 'open'", [job.id])) {
      await advance(transaction, id, "cancelled");
    }
  },
};
