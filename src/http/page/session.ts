// The page's link to the server: calls, and word of every change.
import type { z } from "zod";
import type { Operation } from "../../backend/operations/operation.ts";

export type OutputOf<Of extends Operation> = z.output<Of["output"]>;
export type InputOf<Of extends Operation> = z.input<Of["input"]>;
export type Connection = "connecting" | "live" | "offline" | "locked";

/** The header says this once, for all panels. */
export const UNREACHABLE = "The server cannot be reached.";

const RECONNECT_MS = 2000;

export function pause(ms: number): Promise<void> {
  return new Promise((settle) => setTimeout(settle, ms));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export class Session extends EventTarget {
  private readonly headers: Record<string, string>;

  constructor(token: string) {
    super();
    this.headers = token ? { authorization: `Bearer ${token}` } : {};
  }

  async call<Of extends Operation>(name: string, input: InputOf<Of>): Promise<OutputOf<Of>> {
    const headers = { ...this.headers, "content-type": "application/json" };
    const request = fetch(`api/operations/${name}`, { method: "POST", headers, body: JSON.stringify(input) });
    const response = await request.catch(() => Promise.reject(new Error(UNREACHABLE)));
    const answer = await response.json().catch(() => undefined);
    if (response.ok && answer !== undefined) return answer;
    throw new Error(answer?.error ?? `The server answered with HTTP ${response.status}.`);
  }

  /** Fires "change" for whatever the server records. It uses `fetch`, since an EventSource cannot send the token. */
  async watch(report: (connection: Connection) => void, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        const response = await fetch("api/events", { headers: this.headers, signal });
        if (response.status === 401) return report("locked");
        // A 503 means that the store is away, and the panels say so themselves.
        if (response.ok) report("live");
        const reader = response.body?.getReader();
        while (reader && !(await reader.read()).done) this.announceChange();
      } catch {
        // The server has gone, perhaps to restart.
      }
      if (!signal.aborted) report("offline");
      await pause(RECONNECT_MS);
    }
  }

  announceChange(): void {
    this.dispatchEvent(new Event("change"));
  }
}
