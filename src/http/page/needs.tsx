import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { QuestionView } from "../../backend/questions/question.ts";
import type { Need } from "../../backend/status/needs.ts";
import type { Overview } from "../../backend/status/overview.ts";
import type { Loaded } from "./hooks.ts";
import { Change } from "./jobs.tsx";
import { Badge, Headline, Panel, Row, Words } from "./parts.tsx";
import { QuestionForm, StuckAnswer } from "./questions.tsx";

export function Needs({ loaded: { data, error } }: { loaded: Loaded<Overview> }): VNode {
  const [answered, setAnswered] = useState<QuestionView>();
  const receiptLine = useRef<HTMLParagraphElement>(null);
  function confirm(question: QuestionView): void {
    setAnswered(question);
    // The form is about to go, and would take the keyboard's place with it.
    receiptLine.current?.focus();
  }
  function show(need: Need): VNode {
    const question = data?.questions.find(({ id }) => id === need.id);
    const View = question?.status === "open" ? QuestionForm : StuckAnswer;
    const task = data && data.tasks.length > 1 && need.task ? `task ${need.task}` : undefined;
    const key = `${need.task} ${need.id} ${need.command}`;
    return question ? (
      <View key={question.id} question={question} task={task} onAnswered={confirm} />
    ) : (
      <NeedCard key={key} need={need} task={task} />
    );
  }
  return (
    <Panel
      title="Needs you"
      loaded={{ data: data?.needsPerson, error }}
      empty="Nobody is waiting for you. What an agent asks with `agent-handoff ask` appears here as a form."
      footer={
        <p class={`receipt ${answered?.notes?.length ? "warn" : "good"}`} role="status" tabIndex={-1} ref={receiptLine}>
          {answered && !answered.isStuck && <Words text={receiptOf(answered)} />}
        </p>
      }
    >
      {(needs) => <div class="needs">{needs.map(show)}</div>}
    </Panel>
  );
}

function receiptOf({ summary, decision, delegatedTo = [], notes = [] }: QuestionView): string {
  const started = delegatedTo.map((id) => `Started ${id}.`);
  return [`Answered: ${summary}`, decision && `Recorded as ${decision}.`, ...started, ...notes]
    .filter(Boolean)
    .join("\n");
}

function NeedCard({ need, task }: { need: Need; task: string | undefined }): VNode {
  const { kind, title, state, detail, command, retry, jobId } = need;
  return (
    <article class="need">
      <Headline
        title={title}
        facts={[task]}
        badge={<Badge tone={state === "failed" ? "bad" : "warn"}>{state}</Badge>}
      />
      {detail && <Words as="p" text={detail} />}
      <p class="facts">
        {retry ? "Accept" : kind === "run" ? "To go on" : "Run"}: <code>{command}</code>
      </p>
      {retry && (
        <p class="facts">
          Refuse and retry: <code>{retry}</code>
        </p>
      )}
      {jobId && (
        <ul class="rows">
          <Row title="Its change" facts={[]}>
            <Change jobId={jobId} />
          </Row>
        </ul>
      )}
    </article>
  );
}
