import { oneLine, printable } from "../../system/text.ts";

const MOST_BYTES = 4_000_000;
/** The output is read in pieces that the young heap can collect. */
const PIECE = 60_000;
const MOST_SIFTED = 1_000_000;
const LONGEST_LINE = 2000;
const MAY_REPORT = /pass|fail|skip|todo|pending|[Tt]est|suites|cancelled|example|^ok|PASS|FAIL|SKIP|OK/m;
const GO_CHATTER = /"Action":"(?:output|run|pause|cont)"|^=== [A-Z]+ /;

/** What turbo, nx, lerna, pnpm, yarn, concurrently and docker compose put before each line of a task. */
const PREFIX = /^(?:\[[^\]\n]{1,80}\]:?|[\w@][\w@/.#:-]{0,80}(?<!:)(?: [\w:-]{1,40})?:|[\w.-]{1,80} +\|)(?: |$)/;

/** A check is run many times, and what each run held would pile up until a full collection. */
const spareBuffers: Buffer[] = [];

/** A run's output in bounded memory. Of a flood, the end stays whole, and before it only what may be a runner's. */
export class KeptOutput {
  isWhole = true;
  private readonly head: string;
  /** What was sifted, and then the rest. */
  private readonly bytes = spareBuffers.pop() ?? Buffer.allocUnsafe(MOST_BYTES);
  private sifted = 0;
  private length = 0;

  /** The command heads the output, as npm's scripts do, for runners that are silent when they find no test. */
  constructor(command: string) {
    this.head = `$ ${oneLine(command)}\n`;
  }

  add(chunk: Buffer): void {
    const taken = chunk.copy(this.bytes, this.length);
    this.length += taken;
    if (taken === chunk.length) return;
    this.sift();
    this.add(chunk.subarray(taken));
  }

  /** Works in place. As Latin-1, each byte is one character, and comes back as it was. */
  private sift(): void {
    const bytes = this.bytes.subarray(0, this.length);
    const lineAfter = (offset: number): number => bytes.subarray(offset, offset + PIECE).indexOf("\n") + offset + 1;
    let [from, to] = [this.sifted, this.sifted];
    for (let cut = lineAfter(from + PIECE); cut + PIECE <= bytes.length; [from, cut] = [cut, lineAfter(cut + PIECE)]) {
      const flood = bytes.toString("latin1", from, cut - 1);
      if (!MAY_REPORT.test(flood)) continue;
      const lines = flood
        .split("\n")
        .filter((line) => line === "" || (MAY_REPORT.test(line) && !GO_CHATTER.test(line)));
      to += bytes.write(`${lines.join("\n")}\n`, to, "latin1");
    }
    this.sifted = bytes.copy(bytes, 0, to > MOST_SIFTED ? lineAfter(to - MOST_SIFTED) : 0, to);
    this.length = this.sifted + bytes.copy(bytes, this.sifted, from);
    this.isWhole = false;
  }

  /** The whole output first, then each prefixed task's own, since their lines may be interleaved. This ends the keeping. */
  texts(): string[] {
    if (!this.isWhole) this.sift();
    const bytes = this.bytes.subarray(0, this.length);
    const pieces: string[] = [];
    const tasks = new Map<string, string[]>();
    for (let from = 0, end = 0; from <= bytes.length; from = end + 1) {
      end = (bytes.indexOf("\n", from + PIECE) + 1 || bytes.length + 1) - 1;
      const lines = `${from === 0 ? this.head : ""}${bytes.toString("utf8", from, end)}`.split("\n").map(plainLine);
      pieces.push(lines.join("\n"));
      for (const line of lines) {
        const prefix = PREFIX.exec(line)?.[0];
        if (!prefix) continue;
        const rest = line.slice(prefix.length);
        if (!tasks.get(prefix.trimEnd())?.push(rest)) tasks.set(prefix.trimEnd(), [rest]);
      }
    }
    spareBuffers.push(this.bytes);
    const [whole = "", ...own] = [pieces, ...tasks.values()].map((each) => [...each, ""].join("\n"));
    // A linter's "FILE:" is a prefix too, and there may be thousands.
    return [whole, ...own.filter((text) => MAY_REPORT.test(text) || /^1\.\./m.test(text))];
  }
}

function plainLine(line: string): string {
  const text = line.trimEnd();
  return printable(text.slice(text.lastIndexOf("\r") + 1).slice(0, LONGEST_LINE)).trimEnd();
}
