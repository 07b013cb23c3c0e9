import { StringDecoder } from "node:string_decoder";

/** Splits a stream into lines however it was chunked, and skips any line too long to hold. */
export class LineSplitter {
  readonly #decoder = new StringDecoder("utf8");
  readonly #maxLength: number;
  readonly #onLine: (line: string) => void;
  /** Undefined while a line is being skipped. */
  #line: string | undefined = "";

  constructor(maxLength: number, onLine: (line: string) => void) {
    this.#maxLength = maxLength;
    this.#onLine = onLine;
  }

  write(chunk: Buffer | string): void {
    const pieces = (typeof chunk === "string" ? chunk : this.#decoder.write(chunk)).split("\n");
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) this.endLine();
      if (this.#line === undefined) continue;
      this.#line = this.#line.length + piece.length > this.#maxLength ? undefined : this.#line + piece;
    }
  }

  endLine(): void {
    if (this.#line) this.#onLine(this.#line);
    this.#line = "";
  }
}
