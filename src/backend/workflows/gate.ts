// Decides when a call may start: within the concurrency cap, and within the budget.

/** What a call is taken to cost until one has finished: about one turn of a host with its own system prompt. */
const FIRST_ESTIMATE = 20_000;

class BudgetExceededError extends Error {
  override readonly name = "BudgetExceededError";
}

/** Later stages of a pipeline go first, or under a cap every item would finish stage one before any began stage two. */
export interface Priority {
  stage: number;
  order: number;
}

interface Waiter extends Priority {
  admit(): void;
  refuse(error: Error): void;
}

export class Gate {
  private readonly concurrency: number;
  private readonly budget: number;
  private readonly waiting: Waiter[] = [];
  /** Tokens by job, so that a job that a resumed run meets again counts once. */
  private readonly costs = new Map<string, number>();
  private readonly running = new Set<string>();
  isClosed = false;

  constructor(concurrency: number, budget: number) {
    this.concurrency = concurrency;
    this.budget = budget;
  }

  /** Resolves when the job may start. `leave` must follow. */
  enter(key: string, priority: Priority): Promise<void> {
    return new Promise((resolve, refuse) => {
      const admit = (): void => {
        this.hold(key);
        resolve();
      };
      this.waiting.push({ ...priority, admit, refuse });
      this.admitSoon();
    });
  }

  /** Gives a place to a job that is running already. */
  hold(key: string): void {
    this.running.add(key);
  }

  leave(key: string, tokens: number): void {
    this.running.delete(key);
    if (tokens > 0) this.costs.set(key, tokens);
    this.admitSoon();
  }

  /** Calls that still wait never start. */
  close(): void {
    this.isClosed = true;
  }

  /** A turn of the event loop later, by when the workflow has asked for whatever follows the call that just ended. */
  private admitSoon(): void {
    setImmediate(() => this.admit());
  }

  private admit(): void {
    if (this.isClosed || this.waiting.length === 0 || this.running.size >= this.concurrency) return;
    const costs = [...this.costs.values()];
    const spent = costs.reduce((sum, cost) => sum + cost, 0);
    if (spent >= this.budget) {
      const message = `The budget is used up: ${spent} of ${this.budget} tokens.`;
      for (const waiter of this.waiting.splice(0)) waiter.refuse(new BudgetExceededError(message));
      return;
    }
    // Hosts report tokens only at the end, so each running call reserves as much as the dearest so far.
    const estimate = costs.reduce((most, cost) => Math.max(most, cost), 0) || FIRST_ESTIMATE;
    this.waiting.sort((a, b) => b.stage - a.stage || a.order - b.order);
    while (this.running.size < this.concurrency && spent + this.running.size * estimate < this.budget) {
      const next = this.waiting.shift();
      if (!next) return;
      next.admit();
    }
  }
}
