import { hasReader, storeOf } from "../transcripts/stores.ts";
import type { Session } from "../transcripts/types.ts";
import type { HookContext } from "./protocol.ts";

/** The session that called the hook. Undefined if its host keeps none that we can read. */
export async function ownSession({ host, input, env }: HookContext): Promise<Session | undefined> {
  if (!hasReader(host.id)) return undefined;
  const store = storeOf(host.id);
  if (input.transcript) return store.describe(input.transcript);
  return input.session ? (await store.find(input.session, env))[0] : undefined;
}
