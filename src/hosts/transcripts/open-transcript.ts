import { redactSecrets } from "../../kit/text/redact.ts";
import { KitError } from "../../system/errors.ts";
import { printable } from "../../system/text.ts";
import { storeOf } from "./stores.ts";
import type { ReadContext, Session, Transcript, TranscriptEvent } from "./types.ts";

/** The only way to a session's text, so that no secret or terminal code gets past, even into a shortened quote. */
export async function openTranscript(session: Session, context: ReadContext): Promise<Transcript> {
  const transcript = await storeOf(session.host).open(session, context);
  // Picked out once, since a long session has a million texts.
  const isSecret = ([name, value = ""]: [string, string?]): boolean =>
    redactSecrets(value, { [name]: value }) !== value;
  const env = Object.fromEntries(Object.entries(context.env).filter(isSecret));
  const clean = (text: string): string => redactSecrets(printable(text), env);
  return function* () {
    for (const event of transcript()) yield cleaned(event, clean);
  };
}

export function noConversation({ id, path }: Session): KitError {
  return new KitError(
    "unreadable",
    `Session ${id} in ${path} holds no request: it is empty, or its format has changed. Choose another with --session.`,
  );
}

function cleaned(event: TranscriptEvent, clean: (text: string) => string): TranscriptEvent {
  if ("text" in event) return { ...event, text: clean(event.text) };
  const output = clean(event.output);
  if (event.kind === "command") return { ...event, output, command: clean(event.command) };
  if (event.kind === "edit") return { ...event, output, paths: event.paths.map(clean), change: clean(event.change) };
  return { ...event, output, input: clean(event.input) };
}
