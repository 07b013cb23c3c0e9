// The extra runs. A failure counts only if the unaltered copy passes, and a pass only if the copy's code is what ran.
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { type Capture, captureRun, couldNotRun, hasPassed } from "../../../proof/capture.ts";
import type { TestReport } from "../../../proof/runners/runner.ts";
import { type Trace, traceRun } from "../../../proof/trace/trace.ts";
import { reasonOf } from "../../../system/errors.ts";
import { followLinks, isInside, relativePath } from "../../../system/files.ts";
import { type CommandRequest, commandLine } from "../../../system/run-command.ts";
import { withScratchFolder } from "../../../system/scratch-folder.ts";
import { oneLine } from "../../../system/text.ts";
import type { Change, Version } from "./change.ts";
import { environmentIn, isDependency, makeCopy } from "./scratch.ts";

export type Trial =
  | { outcome: "unknown"; why: string }
  | { outcome: "passed" | "failed"; tests: TestReport | undefined; read: string[]; isPartial: boolean };

export interface TrialRequest extends Pick<CommandRequest, "command" | "cwd" | "env" | "signal" | "timeoutSeconds"> {
  /** Told what each run is for, before it starts. */
  onTrial?: ((purpose: string) => void) | undefined;
}

export interface Variant {
  purpose: string;
  versions: Version[];
  /** In place of the check's own. */
  command?: string | string[];
}

const CONTROL: Variant = { purpose: "unaltered, to see that it passes there", versions: [] };

export class Trials {
  private readonly change: Change;
  private readonly request: TrialRequest;
  private control: Trial | undefined;
  /** Set by a run that did not end, since the next would not either. */
  private givenUp: Trial | undefined;

  constructor(change: Change, request: TrialRequest) {
    this.change = change;
    this.request = request;
  }

  /** Its failure is not yet known to count: pass it to `confirm`. */
  async attempt({ purpose, versions, command = this.request.command }: Variant): Promise<Trial> {
    if (this.givenUp) return this.givenUp;
    this.request.onTrial?.(purpose);
    try {
      return await withScratchFolder("agent-handoff-proof-", (folder) => this.runIn(folder, versions, command));
    } catch (error) {
      return { outcome: "unknown", why: `the scratch copy could not be made (${oneLine(reasonOf(error), 100)})` };
    }
  }

  /**
   * Makes the unaltered run at the same time, which saves the length of one check. Two runs may fight over a port or a
   * database, and that can only fail them. So a failure is repeated alone, unless `isExpected`.
   */
  async attemptBesideControl(variant: Variant, isExpected: (tests: TestReport | undefined) => boolean): Promise<Trial> {
    const [trial, control] = await Promise.all([this.attempt(variant), this.attempt(CONTROL)]);
    if (control.outcome === "passed") this.control = control;
    return trial.outcome === "failed" && !isExpected(trial.tests) ? this.attempt(variant) : trial;
  }

  async confirm(trial: Trial): Promise<Trial> {
    if (trial.outcome !== "failed") return trial;
    this.control ??= await this.attempt(CONTROL);
    if (this.control.outcome === "unknown") return this.control;
    const isSound = this.control.outcome === "passed" && this.control.tests?.passed !== 0;
    const why = "the check fails in an unaltered scratch copy too, which has no ignored files, build output or .git";
    return isSound ? trial : { outcome: "unknown", why };
  }

  private async runIn(folder: string, versions: Version[], given: string | string[]): Promise<Trial> {
    const { root, tree } = this.change;
    const copy = join(folder, basename(root) || "project");
    makeCopy(this.change, copy, versions);
    const cwd = join(copy, relativePath(root, followLinks(this.request.cwd)));
    mkdirSync(cwd, { recursive: true });
    const places = [root, tree.root].map((place) => place.replace(/[^\w/]/g, "\\$&"));
    const mention = new RegExp(`(?<![\\w.-])(?:${places.join("|")})(?![\\w.-])`, "g");
    const moved = (text: string): string => text.replace(mention, () => copy);
    const command = typeof given === "string" ? moved(given) : given.map(moved);

    const env = environmentIn(this.change, copy, this.request.env, moved);
    const { signal, timeoutSeconds } = this.request;
    const { trace, ...capture } = await traceRun({ command, env, cwd, signal, timeoutSeconds }, captureRun);
    return this.judge(capture, trace, copy, versions);
  }

  private judge(capture: Capture, trace: Trace | undefined, copy: string, versions: Version[]): Trial {
    const { result, tests } = capture;
    if (result.ending !== "exited") {
      const why =
        result.ending === "timed out" ? `did not end within ${this.request.timeoutSeconds} s` : "was interrupted";
      this.givenUp = { outcome: "unknown", why: `a run in the scratch copy ${why}` };
      return this.givenUp;
    }
    if (couldNotRun(result))
      return { outcome: "unknown", why: "a program that the check needs could not be started in the scratch copy" };
    const below = (folder: string): string[] =>
      [...(trace?.read ?? [])].filter((path) => isInside(folder, path)).map((path) => relativePath(folder, path));
    const read = below(copy).filter((path) => !isDependency(path));
    const isPartial = trace?.isPartial ?? true;
    if (!hasPassed(capture)) return { outcome: "failed", tests, read, isPartial };
    // An unchanged file is the same in both places. A changed one, or build output, is not.
    const same = new Set(this.change.tree.paths());
    for (const { path } of versions) same.delete(path);
    const leak = below(this.change.root).find((path) => !same.has(path) && !isDependency(path));
    return leak && versions.length > 0
      ? { outcome: "unknown", why: `the run in the scratch copy read ${leak} from the real tree` }
      : { outcome: "passed", tests, read, isPartial };
  }
}

/** Why a check must not be run in a copy: the installed packages are shared, and this would write to them. */
export function changesEnvironment(command: string | string[], trace: Trace | undefined): boolean {
  return [commandLine(command), ...(trace?.scripts ?? [])].some((line) =>
    /\b(?:pip3?|poetry|uv|pdm) (?:install|sync)\b|\b(?:npm|pnpm|yarn|bun) (?:install|i|rebuild)\b|\bprisma generate\b/.test(
      line,
    ),
  );
}
