import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { jobChange } from "../../backend/jobs/apply.ts";
import type { getResult, jobLogs, listJobs, stopJob } from "../../backend/jobs/operations.ts";
import type { StatusView } from "../../backend/jobs/views.ts";
import { ONCE, useAction, useLoaded, useOperation } from "./hooks.ts";
import { ago, Badge, Diff, duration, Lines, Output, Panel, Problem, Row } from "./parts.tsx";

const PAGE_SIZE = 10;
const MOST_JOBS = 10_000;
const LOG_TAIL = 100_000;

export function Jobs(): VNode {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const loaded = useOperation<typeof listJobs>("list_jobs", { limit: Math.min(limit + 1, MOST_JOBS) });
  const hasMore = (loaded.data?.length ?? 0) > limit;
  return (
    <Panel
      title="Jobs"
      loaded={loaded}
      empty={
        <>
          No jobs yet. Hand work over with <code>agent-handoff job run "…" --agent codex</code>
        </>
      }
      footer={
        hasMore && (
          <button type="button" onClick={() => setLimit(limit * 3)}>
            Show older jobs
          </button>
        )
      }
    >
      {(jobs) => (
        <ul class="rows">
          {jobs.slice(0, limit).map((job) => (
            <JobRow key={job.jobId} job={job} />
          ))}
        </ul>
      )}
    </Panel>
  );
}

function JobRow({ job }: { job: StatusView }): VNode {
  const { jobId, title, agent, agentUrl, transport, durationMs, createdAt } = job;
  const facts = [
    agent ?? agentUrl,
    transport === "pool" && "pool",
    jobId,
    ago(createdAt),
    !!durationMs && durationMs >= 1000 && duration(durationMs),
  ];
  return (
    <Row title={title} facts={facts} badge={<JobBadge job={job} />}>
      <Problem text={job.error} />
      {job.status === "queued" || job.status === "running" ? <Cancel jobId={jobId} /> : <Result jobId={jobId} />}
      <Log jobId={jobId} />
    </Row>
  );
}

function JobBadge({ job: { status, waitingOn, verification } }: { job: StatusView }): VNode {
  if (waitingOn) return <Badge tone="warn">waiting for you</Badge>;
  if (status === "completed")
    return <Badge tone={verification === "verified" ? "good" : "quiet"}>{`completed, ${verification}`}</Badge>;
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
  const { data: result, error } = useOperation<typeof getResult>("get_result", { jobId }, ONCE);
  return (
    <>
      <Problem text={error} />
      {result?.needsApply && (
        <p>
          Not in your files yet: <code>agent-handoff job apply {jobId}</code>
        </p>
      )}
      <Output label="Reply">{result?.output}</Output>
      {result?.checks?.map(({ id, command, passed, output }) => (
        <Output key={id} label={passed ? "Check passed" : "Check failed"}>
          {`$ ${command}\n${output}`.trimEnd()}
        </Output>
      ))}
      <Lines label="Notes" lines={result?.notes} />
      {!!result?.filesChanged?.length && <Change jobId={jobId} />}
    </>
  );
}

function Change({ jobId }: { jobId: string }): VNode {
  const { data, error } = useOperation<typeof jobChange>("job_change", { jobId }, ONCE);
  const bytes = Uint8Array.from(atob(data?.patchBase64 ?? ""), (byte) => byte.charCodeAt(0));
  return error ? <Problem text={error} /> : <Diff patch={new TextDecoder().decode(bytes)} />;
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
    { soonestMs: 300, latestMs: 1000 },
  );
  useLayoutEffect(() => {
    if (box.current && isAtEnd.current) box.current.scrollTop = box.current.scrollHeight;
  }, [text]);
  function remember({
    currentTarget: { scrollTop, clientHeight, scrollHeight },
  }: {
    currentTarget: HTMLElement;
  }): void {
    isAtEnd.current = scrollTop + clientHeight >= scrollHeight - 8;
  }
  return (
    <>
      <h4>Log</h4>
      <pre ref={box} onScroll={remember}>
        {text?.trimEnd() || error || "Nothing yet."}
      </pre>
    </>
  );
}
