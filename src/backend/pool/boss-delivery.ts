// Each unfinished job has a ticket in pg-boss, which holds nothing but the job's id.
import { createHash } from "node:crypto";
import type { Job } from "../jobs/job.ts";
import type { WithBoss } from "../store/postgres-boss.ts";
import type { Delivery } from "./delivery.ts";
import { attemptsOf, leaseMsOf, longestAttemptMs, MOST_ATTEMPTS } from "./terms.ts";

const DAY_SECONDS = 86_400;
const LONGEST_EXPIRY_SECONDS = 14 * DAY_SECONDS;
/** pg-boss would drop a ticket that has waited for two weeks, and its job would then wait for ever. */
const RETENTION_SECONDS = 20 * 365 * DAY_SECONDS;

export function bossDelivery(withBoss: WithBoss): Delivery {
  return {
    createQueue: (name) => withBoss((boss) => boss.createQueue(name)),
    async offer(job) {
      const terms = {
        id: ticketOf(job).id,
        heartbeatSeconds: leaseMsOf(job) / 1000,
        expireInSeconds: Math.min(Math.ceil(longestAttemptMs(job) / 1000), LONGEST_EXPIRY_SECONDS),
        retryLimit: MOST_ATTEMPTS - 1,
        retentionSeconds: RETENTION_SECONDS,
      };
      await withBoss((boss, options) => boss.send(job.queue, { jobId: job.id }, { ...terms, ...options }));
    },
    async take(queue) {
      const [ticket] = await withBoss((boss, options) => boss.fetch<{ jobId: string }>(queue, options));
      return ticket && { id: ticket.data.jobId, leaseMs: Number(ticket.heartbeatSeconds) * 1000 };
    },
    async keep(job) {
      const { affected } = await withBoss((boss, options) => boss.touch(job.queue, ticketOf(job), options));
      return affected > 0;
    },
    // pg-boss goes by the database's clock, so a server whose own is wrong takes no job from a live worker.
    confirmLost: (overdue) =>
      withBoss(async (boss, options) => {
        for (const queue of new Set(overdue.map((job) => job.queue))) await boss.supervise(queue);
        const lost: Job[] = [];
        for (const job of overdue) {
          const [ticket] = await boss.findJobs(job.queue, { id: ticketOf(job).id, ...options });
          if (ticket?.state !== "active") lost.push(job);
        }
        return lost;
      }),
    async giveBack(job) {
      await withBoss((boss, options) => boss.fail(job.queue, ticketOf(job), undefined, options));
    },
    async withdraw(job) {
      await withBoss((boss, options) => boss.deleteJob(job.queue, ticketOf(job).id, options));
    },
  };
}

/** With its `retryCount`, pg-boss ignores a call that is meant for an earlier attempt. */
export function ticketOf(job: Job): { id: string; retryCount: number } {
  const digits = createHash("sha256").update(job.id).digest("hex");
  return {
    id: digits.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5"),
    retryCount: attemptsOf(job) - 1,
  };
}
