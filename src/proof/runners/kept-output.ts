import { StringDecoder } from "node:string_decoder";
import { oneLine, printable } from "../../system/text.ts";

const MOST_CHARACTERS = 4_000_000;
/** Once there is a flood, it is sifted in pieces that the young heap can collect. */
const PIECE = 60_000;
const MOST_SIFTED = 1_000_000;
const LONGEST_LINE = 2000;
const MAY_REPORT = /pass|fail|skip|todo|pending|[Tt]est|suites|cancelled|example|^ok|PASS|FAIL|SKIP|OK/m;
const GO_CHATTER = /"Action":"(?:output|run|pause|cont)"|^=== [A-Z]+ /;

/** What turbo, nx, lerna, pnpm, yarn, concurrently and docker compose put before each line of a task. */
const PREFIX = /^(?:\[[^\]\n]{1,80}\]:?|[\w@][\w@/.#:-]{0,80}(?<!:)(?: [\w:-]{1,40})?:|[\w.-]{1,80} +\|)(?: |$)/;

/** A run's output in bounded memory. Of a flood, the end stays whole, and before it only what may be a runner's. */
export class KeptOutput {
  isWhole = true;
  private readonly decoder = new StringDecoder();
  private readonly older: string[];
  private sifted = 0;
  private recent = "";

  /** The command heads the output, as npm's scripts do, for runners that are silent when they find no test. */
  constructor(command: string) {
    this.older = [`$ ${oneLine(command)}\n`];
  }

  add(chunk: Buffer): void {
    this.recent += this.decoder.write(chunk);
    if (this.recent.length < (this.isWhole ? MOST_CHARACTERS : 2 * PIECE)) return;
    const limit = this.recent.length - PIECE;
    const cut = this.recent.indexOf("\n", limit) + 1 || limit;
    const flood = this.recent.slice(0, cut);
    this.recent = this.recent.slice(cut);
    this.isWhole = false;
    if (!MAY_REPORT.test(flood)) return;
    const lines = flood.split("\n").filter((line) => line === "" || (MAY_REPORT.test(line) && !GO_CHATTER.test(line)));
    const kept = `${lines.join("\n")}\n`.slice(-MOST_SIFTED);
    this.older.push(kept);
    for (this.sifted += kept.length; this.sifted > MOST_SIFTED && this.older.length > 2; )
      this.sifted -= this.older.splice(1, 1)[0]?.length ?? 0;
  }

  /** The whole output first, then each prefixed task's own, since their lines may be interleaved. */
  texts(): string[] {
    const lines = `${this.older.join("")}${this.recent}`.split("\n").map(plainLine);
    const tasks = new Map<string, string[]>();
    for (const line of lines) {
      const prefix = PREFIX.exec(line)?.[0];
      if (!prefix) continue;
      const rest = line.slice(prefix.length);
      if (!tasks.get(prefix.trimEnd())?.push(rest)) tasks.set(prefix.trimEnd(), [rest]);
    }
    const [whole = "", ...own] = [lines, ...tasks.values()].map((each) => `${each.join("\n")}\n`);
    // A linter's "FILE:" is a prefix too, and there may be thousands.
    return [whole, ...own.filter((text) => MAY_REPORT.test(text) || /^1\.\./m.test(text))];
  }
}

function plainLine(line: string): string {
  const text = line.trimEnd();
  return printable(text.slice(text.lastIndexOf("\r") + 1).slice(0, LONGEST_LINE)).trimEnd();
}
