import type { VNode } from "preact";
import type { answerQuestion, recordAnswerIn } from "../../backend/questions/operations.ts";
import type { Option, Prompt } from "../../backend/questions/payload.ts";
import type { QuestionView } from "../../backend/questions/question.ts";
import { useAction } from "./hooks.ts";
import { ago, Badge, Headline, Problem } from "./parts.tsx";

interface FormProps {
  question: QuestionView;
  /** Its task, where there are several. */
  task: string | undefined;
  onAnswered(question: QuestionView): void;
}

/** It stays, also after a reload, until all that the answer should cause has happened. */
export function StuckAnswer({ question, task: named, onAnswered }: FormProps): VNode {
  const { id, summary, asker, jobId, decision, notes = [], tasks = [] } = question;
  const action = useAction();
  const recordIn = (task: string): Promise<void> =>
    action.run(async (session) => onAnswered(await session.call<typeof recordAnswerIn>("record_answer", { id, task })));
  const badge = <Badge tone="bad">{decision ? "answered, but stuck" : "answered, but not recorded"}</Badge>;
  return (
    <article class="need">
      <Headline title={summary} facts={[named, asker, jobId, id]} badge={badge} />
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
export function QuestionForm({ question, task, onAnswered }: FormProps): VNode {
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
    <form class="need" onSubmit={submit} aria-label={summary}>
      <Headline
        title={summary}
        facts={[task, asker, jobId, ago(createdAt)]}
        badge={<Badge tone="warn">needs your answer</Badge>}
      />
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
