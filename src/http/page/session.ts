// The page's link to the server: calls, and word of every change.
import type { z } from "zod";
import type { listEvents } from "../../backend/agents/operations.ts";
import type { Operation } from "../../backend/operations/operation.ts";

export type OutputOf<Of extends Operation> = z.output<Of["output"]>;
export type InputOf<Of extends Operation> = z.input<Of["input"]>;
export type ConnectionState = "connecting" | "live" | "slow" | "offline" | "locked";

/** The header says this once, for all panels. */
export class Unreachable extends Error {}

const PULSE_MS = 500;
const HIDDEN_PULSE_MS = 5000;
/** While any answer is later than this, what is shown may be out of date. */
const LATE_MS = 3000;
/** A request that hangs keeps one of the six connections that a browser has for a server. */
const GIVE_UP_MS = { pulse: 10_000, call: 60_000 };

class Unauthorized extends Error {}

export function pause(ms: number): Promise<void> {
  return new Promise((settle) => setTimeout(settle, ms));
}

export class PageSession extends EventTarget {
  private readonly headers: Record<string, string>;
  private lastPulse: ConnectionState = "connecting";
  private lateCalls = 0;

  constructor(token: string) {
    super();
    this.headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  }

  /** "connection" is fired when this may have changed. */
  get connection(): ConnectionState {
    return this.lateCalls > 0 && ["connecting", "live"].includes(this.lastPulse) ? "slow" : this.lastPulse;
  }

  async call<Of extends Operation>(name: string, input: InputOf<Of>, limitMs = GIVE_UP_MS.call): Promise<OutputOf<Of>> {
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      this.countLate(1);
    }, LATE_MS);
    const body = JSON.stringify(input);
    const request = { method: "POST", headers: this.headers, body, signal: AbortSignal.timeout(limitMs) };
    try {
      const response = await fetch(`api/operations/${name}`, request).catch(() => undefined);
      const answer = await response?.json().catch(() => undefined);
      if (!response || (response.ok && answer === undefined)) throw new Unreachable("The server cannot be reached.");
      if (response.ok) return answer;
      const message = answer?.error ?? `The server answered with HTTP ${response.status}.`;
      throw response.status === 401 ? new Unauthorized(message) : new Error(message);
    } finally {
      clearTimeout(timer);
      if (isLate) this.countLate(-1);
    }
  }

  /**
   * Fires "change" for whatever the server records, and when the server is back. It asks again and again: an event
   * stream would look the same when the server hangs, and six tabs' streams would leave no connection for any call.
   */
  async watch(signal: AbortSignal): Promise<void> {
    let seen: string | undefined;
    while (!signal.aborted && this.lastPulse !== "locked") {
      try {
        const [latest] = await this.call<typeof listEvents>("list_events", { limit: 1 }, GIVE_UP_MS.pulse);
        if (latest?.id !== seen || this.lastPulse !== "live") this.announceChange();
        seen = latest?.id;
        this.lastPulse = "live";
      } catch (error) {
        this.lastPulse = error instanceof Unauthorized ? "locked" : "offline";
      }
      this.dispatchEvent(new Event("connection"));
      await pause(document.hidden ? HIDDEN_PULSE_MS : PULSE_MS);
    }
  }

  private countLate(step: 1 | -1): void {
    this.lateCalls += step;
    this.dispatchEvent(new Event("connection"));
  }

  announceChange(): void {
    this.dispatchEvent(new Event("change"));
  }
}
