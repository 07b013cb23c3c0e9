// Light on purpose: `resume` and the start hook call this, and load the backend only if there is a store.
import type { Place } from "../../system/shell.ts";
import { ownJobId } from "../agents/identity.ts";
import { locateStore, type StoreLocation, storeExists } from "../store/location.ts";

/** Lines about the handoffs, questions, jobs and review comments that wait. Never throws: the brief matters more than they do. */
export async function waitingNotices(place: Place): Promise<string[]> {
  try {
    const location = localStore(place);
    if (!location) return [];
    const { readNotices } = await import("./notices.bundle.ts");
    return await readNotices(location, place);
  } catch {
    return [
      "The store could not be read, so waiting handoffs and questions are unknown. See `agent-handoff questions`.",
    ];
  }
}

/** A job's agent has been given its work, and with a server the local store is not the one in use. */
export function localStore(place: Place): StoreLocation | undefined {
  const location = locateStore(place);
  return ownJobId(place.env) || place.env.AGENT_HANDOFF_URL || !storeExists(location) ? undefined : location;
}
