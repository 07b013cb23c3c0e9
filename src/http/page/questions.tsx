import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { answerQuestion, recordAnswerIn } from "../../backend/questions/operations.ts";
import type { Option, Prompt } from "../../backend/questions/payload.ts";
import type { QuestionView } from "../../backend/questions/question.ts";
import { type Loaded, useAction } from "./hooks.ts";
import { ago, Badge, Headline, Panel, Problem, Words } from "./parts.tsx";

export function Questions({ loaded }: { loaded: Loaded<QuestionView[]> }): VNode {
  const [answered, setAnswered] = useState<QuestionView>();
  const receiptLine = useRef<HTMLParagraphElement>(null);
  function confirm(question: QuestionView): void {
    setAnswered(question);
    // The form is about to go, and would take the keyboard's place with it.
    receiptLine.current?.focus();
  }
  return (
    <Panel
      title="Questions"
      loaded={loaded}
      empty={
        <>
          Nobody is waiting for you. What an agent asks with <code>agent-handoff ask</code> appears here as a form.
        </>
      }
      footer={
        <p class={`receipt ${answered?.notes?.length ? "warn" : "good"}`} role="status" tabIndex={-1} ref={receiptLine}>
          {answered && !answered.isStuck && <Words text={receiptOf(answered)} />}
        </p>
      }
    >
      {(questions) =>
        questions.map((question) => {
          const View = question.status === "open" ? QuestionForm : StuckAnswer;
          return <View key={question.id} question={question} onAnswered={confirm} />;
        })
      }
    </Panel>
  );
}

function receiptOf({ summary, decision, delegatedTo = [], notes = [] }: QuestionView): string {
  const started = delegatedTo.map((id) => `Started ${id}.`);
  return [`Answered: ${summary}`, decision && `Recorded as ${decision}.`, ...started, ...notes]
    .filter(Boolean)
    .join("\n");
}

interface FormProps {
  question: QuestionView;
  onAnswered(question: QuestionView): void;
}

/** It stays, also after a reload, until all that the answer should cause has happened. */
function StuckAnswer({ question, onAnswered }: FormProps): VNode {
  const { id, summary, asker, jobId, decision, notes = [], tasks = [] } = question;
  const action = useAction();
  const recordIn = (task: string): Promise<void> =>
    action.run(async (session) => onAnswered(await session.call<typeof recordAnswerIn>("record_answer", { id, task })));
  const badge = <Badge tone="bad">{decision ? "answered, but stuck" : "answered, but not recorded"}</Badge>;
  return (
    <article class="question">
      <Headline title={summary} facts={[asker, jobId, id]} badge={badge} />
      <Problem text={action.error ?? notes.join(" ")} />
      <div class="actions">
        {tasks.map((task) => (
          <button type="button" key={task} onClick={() => recordIn(task)} aria-busy={action.isBusy}>
            Record in {task}
          </button>
        ))}
      </div>
    </article>
  );
}

/** The fields are left to the browser, so that a refresh of the list never touches what is being typed. */
function QuestionForm({ question, onAnswered }: FormProps): VNode {
  const { id, summary, asker, jobId, item, createdAt, questions: prompts } = question;
  const action = useAction();
  function submit(event: SubmitEvent & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const answers = prompts.map(({ options, multiSelect }, index) => {
      const selected = form.getAll(`pick-${index}`).flatMap((picked) => options[Number(picked)]?.label ?? []);
      return { selected, text: selected.length > 0 && !multiSelect ? undefined : String(form.get(`text-${index}`)) };
    });
    void action.run(async (session) =>
      onAnswered(await session.call<typeof answerQuestion>("answer_question", { id, answers })),
    );
  }
  return (
    <form class="question" onSubmit={submit} aria-label={summary}>
      <Headline title={summary} facts={[asker, jobId, ago(createdAt)]} badge={<Badge tone="warn">needs you</Badge>} />
      {item && <p class="facts">Settles the assumption: {item}</p>}
      {prompts.map((prompt, index) => (
        <PromptFields key={prompt.question} prompt={prompt} index={index} />
      ))}
      <Problem text={action.error} />
      <div class="actions">
        <button type="submit" class="primary" aria-busy={action.isBusy}>
          Send answer
        </button>
        <button type="reset">Clear</button>
      </div>
    </form>
  );
}

function PromptFields({ prompt: { question, options, multiSelect }, index }: { prompt: Prompt; index: number }): VNode {
  /** Words take the place of a single choice, and of any that would confirm or start something. */
  function unpick({ currentTarget }: { currentTarget: HTMLTextAreaElement }): void {
    if (!currentTarget.value.trim()) return;
    for (const input of currentTarget.closest("fieldset")?.querySelectorAll("input") ?? []) {
      const { confirms, handoff } = options[Number(input.value)] ?? {};
      if (!multiSelect || confirms || handoff) input.checked = false;
    }
  }
  return (
    <fieldset>
      <legend>{question}</legend>
      {options.map((option, position) => (
        <label class="option" key={option.label}>
          <input type={multiSelect ? "checkbox" : "radio"} name={`pick-${index}`} value={position} />
          <OptionText option={option} />
        </label>
      ))}
      <label class="field">
        {options.length === 0 ? "Your answer" : `${multiSelect ? "And" : "Or"} in your own words`}
        <textarea name={`text-${index}`} rows={options.length > 0 ? 1 : 3} placeholder=" " onInput={unpick} />
      </label>
      <p class="unsent facts warn">These words are not sent while an option is picked.</p>
    </fieldset>
  );
}

function OptionText({ option: { label, description, preview, confirms, handoff } }: { option: Option }): VNode {
  return (
    <span>
      <span class="title">{label}</span>
      <span class="facts">{description}</span>
      {confirms && <span class="effect">Confirms the assumption.</span>}
      {handoff && (
        <span class="effect">
          Starts {handoff.target}
          {handoff.repo && ` in ${handoff.repo}`}: {[handoff.summary, handoff.details].filter(Boolean).join("\n")}
        </span>
      )}
      {preview && <pre>{preview}</pre>}
    </span>
  );
}
