import { StringDecoder } from "node:string_decoder";
import { printable } from "../../system/text.ts";

export interface TestCount {
  runner: string;
  passed: number;
}

interface Runner {
  name: string;
  /** A line of the runner's summary. */
  summary: RegExp;
  /** How many passes that line reports. */
  passes(line: string): number;
}

const numberIn = (pattern: RegExp) => (line: string) => Number(pattern.exec(line)?.[1] ?? 0);
const PASSED = numberIn(/(\d+) passed/);

const RUNNERS: Runner[] = [
  { name: "node:test", summary: /^(?:#|ℹ) pass \d+$/, passes: numberIn(/(\d+)/) },
  {
    name: "vitest",
    summary: /^ *Tests {2,}(?:\d+ (?:passed|failed|skipped|todo)|no tests)|^No test files found/,
    passes: PASSED,
  },
  { name: "jest", summary: /^Tests: +(?:\d+ \w+, )*\d+ total|^No tests found/, passes: PASSED },
  { name: "cargo test", summary: /^test result: \w+\. \d+ passed/, passes: PASSED },
  {
    name: "pytest",
    summary:
      /^(?:=+ )?(?:no tests ran|\d+ (?:tests? collected|passed|failed|skipped|deselected|xfailed|errors?|warnings?)\b.*) in [\d.]+ ?s/,
    passes: PASSED,
  },
  { name: "mocha", summary: /^ {2}\d+ passing \(/, passes: numberIn(/(\d+)/) },
  { name: "unittest", summary: /^Ran \d+ tests? in [\d.]+s$/, passes: numberIn(/(\d+)/) },
  // "Ran" includes the tests that were skipped.
  { name: "unittest", summary: /^OK \(skipped=\d+/, passes: (line) => -numberIn(/(\d+)/)(line) },
  { name: "go test", summary: /^ *--- PASS: /, passes: () => 1 },
  // Without -v, go names only the packages that passed.
  {
    name: "go test, packages",
    summary: /^(?:ok {2}\t|\? {3}\t)/,
    passes: (line) => (line.includes("[no test") ? 0 : 1),
  },
];

const MAY_BE_SUMMARY = /pass|PASS|[Tt]est|skipped=|ok {2}\t| in \d/;
const LONGEST_SUMMARY = 400;

/** Reads pass counts from output as it streams. A command that runs several suites gets their sum. */
export class TestCounter {
  private readonly counts = new Map<string, number>();
  private readonly decoder = new StringDecoder();
  private partialLine = "";

  add(chunk: Buffer): void {
    const text = this.partialLine + this.decoder.write(chunk);
    const end = text.lastIndexOf("\n") + 1;
    this.partialLine = text.slice(end, end + LONGEST_SUMMARY + 1);
    if (MAY_BE_SUMMARY.test(text)) for (const line of text.slice(0, end).split("\n")) this.readLine(line);
  }

  /** Undefined if no known runner spoke. */
  finish(): TestCount | undefined {
    this.readLine(this.partialLine);
    if (this.counts.has("go test")) this.counts.delete("go test, packages");
    if (this.counts.size === 0) return undefined;
    const sum = [...this.counts.values()].reduce((a, b) => a + b);
    return { runner: [...this.counts.keys()].join(", "), passed: Math.max(0, sum) };
  }

  private readLine(written: string): void {
    if (written.length > LONGEST_SUMMARY || !MAY_BE_SUMMARY.test(written)) return;
    const line = printable(written);
    const runner = RUNNERS.find(({ summary }) => summary.test(line));
    if (runner) this.counts.set(runner.name, (this.counts.get(runner.name) ?? 0) + runner.passes(line));
  }
}
