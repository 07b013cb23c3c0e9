import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { answerQuestion } from "../../backend/questions/operations.ts";
import type { Option, Prompt } from "../../backend/questions/payload.ts";
import type { QuestionView } from "../../backend/questions/question.ts";
import { type Loaded, useAction } from "./hooks.ts";
import { ago, Badge, Headline, Panel, Problem } from "./parts.tsx";

export function Questions({ loaded }: { loaded: Loaded<QuestionView[]> }): VNode {
  const [receipt, setReceipt] = useState("");
  const receiptLine = useRef<HTMLParagraphElement>(null);
  function confirm({ summary, decision, delegatedTo = [], notes = [] }: QuestionView): void {
    const started = delegatedTo.map((id) => `Started ${id}.`);
    setReceipt(
      [`Answered: ${summary}`, decision && `Recorded as ${decision}.`, ...started, ...notes].filter(Boolean).join("\n"),
    );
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
        <p class="receipt" role="status" tabIndex={-1} ref={receiptLine}>
          {receipt}
        </p>
      }
    >
      {(questions) =>
        questions.map((question) => <QuestionForm key={question.id} question={question} onAnswered={confirm} />)
      }
    </Panel>
  );
}

interface FormProps {
  question: QuestionView;
  onAnswered(question: QuestionView): void;
}

/** The fields are left to the browser, so that a refresh of the list never touches what is being typed. */
function QuestionForm({ question, onAnswered }: FormProps): VNode {
  const { id, summary, asker, jobId, item, createdAt, questions: prompts } = question;
  const action = useAction();
  function submit(event: SubmitEvent & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const answers = prompts.map((_prompt, index) => ({
      selected: form.getAll(`pick-${index}`).flatMap((picked) => prompts[index]?.options[Number(picked)]?.label ?? []),
      text: String(form.get(`text-${index}`)),
    }));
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
        {options.length > 0 ? "Or in your own words" : "Your answer"}
        <textarea name={`text-${index}`} rows={options.length > 0 ? 1 : 3} />
      </label>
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
