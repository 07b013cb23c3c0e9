import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { jobChange } from "../../backend/jobs/apply.ts";
import type { checkStatus, getResult, jobLogs, listJobs, stopJob } from "../../backend/jobs/operations.ts";
import type { StatusView } from "../../backend/jobs/views.ts";
import type { Need } from "../../backend/status/needs.ts";
import { Diff } from "./diff.tsx";
import { type Loaded, UNTIL_LOADED, useAction, useLoaded, useOperation } from "./hooks.ts";
import { ago, Badge, duration, Lines, Output, Problem, Row, RowsPanel } from "./parts.tsx";

const PAGE_SIZE = 10;
const MOST_JOBS = 10_000;
const LOG_TAIL = 100_000;
const VERIFICATION_TONES = { verified: "good", failed: "bad", unverified: "quiet" } as const;

export function Jobs({ needs }: { needs: Need[] }): VNode {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const { data, error } = useJobs(limit);
  return (
    <RowsPanel
      title="Jobs"
      loaded={{ data: data?.jobs, error }}
      empty='No jobs yet. Hand work over with `agent-handoff job run "…" --agent codex`'
      footer={
        data?.hasMore && (
          <button type="button" onClick={() => setLimit(limit * 3)}>
            Show older jobs
          </button>
        )
      }
    >
      {(job) => <JobRow key={job.jobId} job={job} need={needs.find(({ jobId }) => jobId === job.jobId)} />}
    </RowsPanel>
  );
}

/** The newest jobs and all unfinished ones. One that ends stays, however old, since someone may be watching it. */
function useJobs(limit: number): Loaded<{ jobs: StatusView[]; hasMore: boolean }> {
  const watched = useRef(new Map<string, StatusView>()).current;
  return useLoaded(`jobs ${limit}`, async (session) => {
    const input = { limit: Math.min(limit + 1, MOST_JOBS), allUnfinished: true };
    const listed = await session.call<typeof listJobs>("list_jobs", input);
    for (const job of listed) if (isUnfinished(job) || watched.has(job.jobId)) watched.set(job.jobId, job);
    for (const [jobId, job] of watched) {
      if (listed.includes(job) || !isUnfinished(job)) continue;
      const ended = await session.call<typeof checkStatus>("check_status", { jobId }).catch(() => undefined);
      if (ended) watched.set(jobId, ended);
      else watched.delete(jobId);
    }
    const newest = listed.slice(0, limit);
    const older = [...watched.values()].filter((job) => !newest.includes(job));
    older.sort((a, b) => b.createdAt.localeCompare(a.createdAt));
    return { jobs: [...newest, ...older], hasMore: listed.length > limit };
  });
}

function isUnfinished({ status }: StatusView): boolean {
  return status === "queued" || status === "running";
}

function JobRow({ job, need }: { job: StatusView; need: Need | undefined }): VNode {
  const { jobId, title, agent, agentUrl, transport, durationMs, createdAt } = job;
  const facts = [
    agent ?? agentUrl,
    transport === "pool" && "pool",
    jobId,
    ago(createdAt),
    !!durationMs && durationMs >= 1000 && duration(durationMs),
  ];
  return (
    <Row title={title} facts={facts} badge={need ? <Badge tone="warn">{need.state}</Badge> : <JobBadge job={job} />}>
      <Problem text={job.error ?? job.heldUp} />
      {isUnfinished(job) ? <Cancel jobId={jobId} /> : <Result jobId={jobId} />}
      <Log jobId={jobId} />
    </Row>
  );
}

function JobBadge({ job: { status, waitingOn, heldUp, verification = "unverified" } }: { job: StatusView }): VNode {
  if (waitingOn || heldUp) return <Badge tone="warn">waiting for you</Badge>;
  if (status === "completed")
    return <Badge tone={VERIFICATION_TONES[verification]}>{`completed, ${verification}`}</Badge>;
  return <Badge tone={status === "running" ? "busy" : status === "failed" ? "bad" : "quiet"}>{status}</Badge>;
}

function Cancel({ jobId }: { jobId: string }): VNode {
  const action = useAction();
  function cancel(): void {
    if (confirm(`Cancel ${jobId}? Its agent is stopped.`))
      void action.run((session) => session.call<typeof stopJob>("cancel_task", { jobId }));
  }
  return (
    <>
      <button type="button" onClick={cancel} aria-busy={action.isBusy}>
        Cancel job
      </button>
      <Problem text={action.error} />
    </>
  );
}

function Result({ jobId }: { jobId: string }): VNode {
  const { data: result, error } = useOperation<typeof getResult>("get_result", { jobId });
  return (
    <>
      <Problem text={error?.message} />
      <Lines label="Needs a reason" lines={result?.objections?.map(({ message }) => message)} />
      {result?.needsApply && <p>Not in your files{result.status === "completed" ? " yet." : ": it is unfinished."}</p>}
      <Output label="Reply">{result?.output}</Output>
      {result?.checks?.map(({ id, command, passed, grade, output }) => (
        <Output
          key={id}
          label={passed ? `Check passed${grade === "proven" ? ", and fails without the change" : ""}` : "Check failed"}
        >
          {`$ ${command}\n${output}`.trimEnd()}
        </Output>
      ))}
      <Lines label="Notes" lines={result?.notes} />
      {!!result?.filesChanged?.length && <Change jobId={jobId} />}
    </>
  );
}

export function Change({ jobId }: { jobId: string }): VNode {
  const { data, error } = useOperation<typeof jobChange>("job_change", { jobId }, UNTIL_LOADED);
  const patch = useMemo(
    () => new TextDecoder().decode(Uint8Array.from(atob(data?.patchBase64 ?? ""), (byte) => byte.charCodeAt(0))),
    [data],
  );
  return error ? <Problem text={error.message} /> : <Diff patch={patch} />;
}

/** Reads on from where it stopped, and stays at the end unless the reader has scrolled up. */
function Log({ jobId }: { jobId: string }): VNode {
  const read = useRef({ text: "", offset: 0 });
  const box = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  const { data: text, error } = useLoaded(
    jobId,
    async (session) => {
      const piece = await session.call<typeof jobLogs>("job_logs", { jobId, offset: read.current.offset });
      const whole = read.current.text + piece.text;
      read.current = {
        text: whole.length > LOG_TAIL ? `[… cut …]${whole.slice(-LOG_TAIL)}` : whole,
        offset: piece.offset,
      };
      return read.current.text;
    },
    { latestMs: 1000 },
  );
  useLayoutEffect(() => {
    if (box.current && isAtEnd.current) box.current.scrollTop = box.current.scrollHeight;
  }, [text]);
  function remember(event: { currentTarget: HTMLElement }): void {
    const { scrollTop, clientHeight, scrollHeight } = event.currentTarget;
    isAtEnd.current = scrollTop + clientHeight >= scrollHeight - 8;
  }
  return (
    <>
      <h4>Log</h4>
      <pre ref={box} onScroll={remember}>
        {text?.trimEnd() || error?.message || "Nothing yet."}
      </pre>
    </>
  );
}
