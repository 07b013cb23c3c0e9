/** A set in order of arrival that keeps its first few and its latest entries, so that memory stays bounded. */
export class Latest<Value> {
  readonly #entries = new Map<string, Value>();
  readonly #most: number;
  readonly #firstKept: number;

  constructor(most: number, firstKept = 0) {
    this.#most = most;
    this.#firstKept = firstKept;
  }

  /** A key that is there already moves to the end. */
  set(key: string, value: Value): void {
    this.#entries.delete(key);
    this.#entries.set(key, value);
    if (this.#entries.size <= this.#most) return;
    let position = 0;
    for (const oldest of this.#entries.keys())
      if (position++ === this.#firstKept) return void this.#entries.delete(oldest);
  }

  get(key: string): Value | undefined {
    return this.#entries.get(key);
  }

  get values(): Value[] {
    return [...this.#entries.values()];
  }
}
