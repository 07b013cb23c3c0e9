import type { VNode } from "preact";
import type { listHandoffRecords } from "../../backend/handoff-records/operations.ts";
import type { listWorkers } from "../../backend/pool/operations.ts";
import { useOperation } from "./hooks.ts";
import { ago, Badge, Headline, Lines, Row, RowsPanel } from "./parts.tsx";
import type { OutputOf } from "./session.ts";

type HandoffListing = OutputOf<typeof listHandoffRecords>[number];

const HANDOFF_TONES = { open: "warn", accepted: "good", rejected: "bad", closed: "quiet" } as const;
const WORKER_TONES = { idle: "good", busy: "busy", offline: "quiet" } as const;
/** Of what is over: handoffs that were decided, and workers that are offline. */
const MOST_PAST = 5;

function withRecentPast<Entry>(entries: Entry[], isCurrent: (entry: Entry) => boolean): Entry[] {
  return [...entries.filter(isCurrent), ...entries.filter((entry) => !isCurrent(entry)).slice(0, MOST_PAST)];
}

export function Handoffs(): VNode {
  const { data, error } = useOperation<typeof listHandoffRecords>("list_handoffs", { all: true });
  const loaded = { data: data && withRecentPast(data, ({ status }) => status === "open"), error };
  return (
    <RowsPanel title="Handoffs" loaded={loaded} empty="None yet. Pass a task on with `agent-handoff handoff create`">
      {(handoff) => <HandoffRow key={handoff.id} handoff={handoff} />}
    </RowsPanel>
  );
}

function HandoffRow({ handoff }: { handoff: HandoffListing }): VNode {
  const { display_id: id, status, source, target, task } = handoff;
  return (
    <Row
      title={handoff.summary ?? handoff.task_title}
      facts={[`${source} → ${target}`, id, ago(handoff.updated_at)]}
      badge={<Badge tone={HANDOFF_TONES[status]}>{status}</Badge>}
    >
      <p>
        {task}: {handoff.task_title}
      </p>
      {handoff.reason && <p>Reason: {handoff.reason}</p>}
      <Lines label="Done" lines={handoff.completed_work} />
      <Lines label="Remaining" lines={handoff.remaining_work} />
      <Lines label="Blockers" lines={handoff.blockers} />
      <Lines label="Risks" lines={handoff.risks} />
      <Lines label="Next" lines={handoff.next_steps} />
      {status === "open" && (
        <p>
          Its receiver takes it with <code>agent-handoff handoff accept {id}</code>
        </p>
      )}
    </Row>
  );
}

export function Workers(): VNode {
  const { data, error } = useOperation<typeof listWorkers>("list_workers", {});
  const newestFirst = data?.workers.toSorted((a, b) => b.lastHeartbeatAt.localeCompare(a.lastHeartbeatAt));
  const workers = newestFirst && withRecentPast(newestFirst, ({ status }) => status !== "offline");
  workers?.sort((a, b) => a.name.localeCompare(b.name) || a.id.localeCompare(b.id));
  return (
    <RowsPanel
      title="Workers"
      loaded={{ data: workers, error }}
      empty="None has joined. Start one with `agent-handoff worker --agent claude`"
    >
      {({ id, name, status, capabilities, currentJobId, lastHeartbeatAt }) => (
        <li key={id} class="plain">
          <Headline
            title={name}
            facts={[capabilities.join(", "), currentJobId, `seen ${ago(lastHeartbeatAt)}`]}
            badge={<Badge tone={WORKER_TONES[status]}>{status}</Badge>}
          />
        </li>
      )}
    </RowsPanel>
  );
}
