import { KitError } from "../../system/errors.ts";
import { isFolder } from "../../system/files.ts";
import { redactorFor } from "../../system/secrets/env-files.ts";
import { secretsTypedIn, withoutValues } from "../../system/secrets/redact.ts";
import { printable } from "../../system/text.ts";
import { SENT_BACK_WORDS, TAKEOVER_WORDS } from "./progress.ts";
import { storeOf } from "./stores.ts";
import { withTrueOutcome } from "./test-results.ts";
import type { ReadContext, Session, TranscriptEvent } from "./types.ts";

/**
 * The only way to a session's text, so that no secret or terminal code gets past, even into a shortened quote. The
 * passwords that the user typed are added to `typed` as their turns are read.
 */
export async function openTranscript(
  session: Session,
  context: ReadContext,
  typed = new Set<string>(),
): Promise<Iterable<TranscriptEvent>> {
  const events = await storeOf(session.host).open(session, context);
  const folder = [session.cwd, context.cwd].find((path) => path && isFolder(path)) ?? ".";
  const clean = cleanerFor(folder, context.env, typed);
  return (function* () {
    for (const event of events) {
      if (event.kind === "user") for (const secret of secretsTypedIn(event.text)) typed.add(secret);
      yield cleaned(event, clean);
    }
  })();
}

export function cleanerFor(folder: string, env: NodeJS.ProcessEnv, typed: Iterable<string>): (text: string) => string {
  const redact = redactorFor(folder, env);
  return (text) => redact(withoutValues(printable(text), [...typed]));
}

export function noConversation({ id, path }: Session): KitError {
  return new KitError(
    "unreadable",
    `Session ${id} in ${path} holds no request: it is empty, or its format has changed. Choose another with --session.`,
  );
}

function cleaned(event: TranscriptEvent, clean: (text: string) => string): TranscriptEvent {
  if ("text" in event) {
    const isOurs =
      event.kind === "user" && !event.text.startsWith(TAKEOVER_WORDS) && event.text.includes(SENT_BACK_WORDS);
    return { ...event, kind: isOurs ? "note" : event.kind, text: clean(event.text) };
  }
  // Long texts are cleaned when they are asked for, and most callers never ask.
  const lazily = <Event>(copy: Event, name: keyof Event, text: string): Event =>
    Object.defineProperty(copy, name, { get: () => clean(text) });
  if (event.kind === "command") {
    return lazily({ ...withTrueOutcome(event), command: clean(event.command) }, "output", event.output);
  }
  if (event.kind === "edit") {
    return lazily(lazily({ ...event, paths: event.paths.map(clean) }, "change", event.change), "output", event.output);
  }
  const todos = event.todoChange?.todos.map((todo) => ({ ...todo, text: clean(todo.text) }));
  const copy = { ...event, todoChange: todos && { ...event.todoChange, todos } };
  return lazily(lazily(copy, "input", event.input), "output", event.output);
}
