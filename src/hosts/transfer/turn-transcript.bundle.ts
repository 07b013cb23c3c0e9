import { bounded } from "../../system/text.ts";
import { openTranscript } from "../transcripts/open-transcript.ts";
import { storeOf } from "../transcripts/stores.ts";
import { renderEvent } from "./render.ts";

const MOST_EVENT_BYTES = 8000;

/** What a job's agent did, for the agent that takes over. Empty if it never got to do anything. */
export async function transcriptOf(host: string, id: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const [session] = await storeOf(host).find(id, env);
  if (!session) return undefined;
  const events = [...(await openTranscript(session, { cwd: ".", env, remark() {} }))];
  // The successor is given the request anew.
  const first = events.findIndex(({ kind }) => !["user", "error", "note"].includes(kind));
  return events
    .slice(first === -1 ? events.length : first)
    .map((event) => bounded(renderEvent(event), MOST_EVENT_BYTES))
    .join("");
}
