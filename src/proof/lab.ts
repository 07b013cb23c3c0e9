// Runs experiments: where they can harm nothing, several at once, and within their time.
import { KitError, reasonOf } from "../system/errors.ts";
import type { CommandRequest } from "../system/run-command.ts";
import { oneLine } from "../system/text.ts";
import { type Capture, couldNotRun, hasPassed } from "./capture.ts";
import type { Change } from "./change/change.ts";
import { comparedWith, type Outcome, type Unknown } from "./judge/outcome.ts";
import { findConfinement } from "./places/confinement.ts";
import { copyOf } from "./places/copy.ts";
import type { ExperimentPlace } from "./places/place.ts";
import { type Experiment, UNALTERED } from "./plan/experiments.ts";
import { withoutLinters } from "./plan/linters.ts";
import type { Scope } from "./plan/scope.ts";

export interface ProofOptions {
  /** True makes every experiment, however long it takes, and false none. */
  prove?: boolean | undefined;
  /** Runs them in a plain copy, which can reach real services. */
  unconfined?: boolean | undefined;
  /** Told what each kind of experiment is for, before the first of its kind. */
  onTrial?: ((purpose: string) => void) | undefined;
}

export type LabRequest = ProofOptions & Pick<CommandRequest, "command" | "cwd" | "env" | "signal" | "timeoutSeconds">;

/** Through these, an experiment could write to a CI job's summary, or use the repository of a git hook. */
const WITHHELD =
  /^(?:GITHUB_(?:STEP_SUMMARY|OUTPUT|ENV|PATH|STATE)|GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR))$/;
const LOAD_ERROR =
  /Cannot find (?:module|package)|MODULE_NOT_FOUND|does not provide an export|\b(?:ModuleNotFound|Import|Syntax|Indentation|Load)Error\b|error TS\d+|could not compile|COMPILATION ERROR|: cannot find symbol/;
/** From here on, a file's other tests are worth switching off. */
const SLOW_SECONDS = 4;
const INTERRUPTED = untried("the extra runs were interrupted");
const NO_TIME = untried("the extra runs did not fit in their time; `--prove` makes them all");
const UNCONFINED = "`--unconfined` runs them in a plain copy, where they can reach your services";

/**
 * 20 s or half the check's time, less a little for reading the change and cleaning up. Beside a check of 20 s or more,
 * the experiments and the kit's own work together take no longer than the check.
 */
export function secondsUnasked(checkSeconds: number): number {
  return checkSeconds < 20 ? 19 : Math.max(Math.min(19, checkSeconds - 4), checkSeconds * 0.4);
}

function isInCi({ CI = "" }: NodeJS.ProcessEnv): boolean {
  return !/^(?:false|0|)$/i.test(CI);
}

/** Call it before the check runs, so that a refusal costs no run. */
export async function requirePlace({ prove, unconfined, env }: ProofOptions & Pick<LabRequest, "env">): Promise<void> {
  const confinement = prove && !unconfined && !isInCi(env) ? await findConfinement(env) : undefined;
  if (confinement && confinement.way === undefined)
    throw new KitError(
      "refused",
      `Proof takes extra runs of old and broken code, and ${confinement.why}. ${confinement.remedy} Or ${UNCONFINED}.`,
    );
}

export class Lab {
  readonly remarks: string[] = [];
  /** How long the slowest experiment took. */
  longestSeconds = 0;
  private readonly change: Change;
  private readonly request: LabRequest;
  private readonly checkSeconds: number;
  private readonly deadline: number;
  /** The scopes whose unaltered run was asked for. Those with the same files share one of `controls`. */
  private readonly controlled = new Set<Scope>();
  private readonly controls = new Map<string, Promise<Outcome>>();
  private readonly announced = new Set<string>();
  private readonly waiting: (() => void)[] = [];
  private place: Promise<ExperimentPlace | Unknown> | undefined;
  private running = 0;

  constructor(change: Change, request: LabRequest, checkSeconds: number) {
    this.change = change;
    this.request = request;
    this.checkSeconds = checkSeconds;
    this.deadline = request.prove ? Number.POSITIVE_INFINITY : Date.now() + secondsUnasked(checkSeconds) * 1000;
  }

  secondsLeft(): number {
    return (this.deadline - Date.now()) / 1000;
  }

  get isSlow(): boolean {
    return this.checkSeconds >= SLOW_SECONDS;
  }

  isOutOfTime(): boolean {
    return this.secondsLeft() < SLOW_SECONDS * 2;
  }

  /** What an experiment with all the tests that fit is expected to take. It may have to compile what the check found built. */
  widestSeconds(): number {
    return Math.max(this.fitsWhole() ? this.checkSeconds : 0, this.longestSeconds);
  }

  /** Whether there is time for the whole check, that many times over. */
  fitsWhole(times = 1): boolean {
    return this.secondsLeft() > this.checkSeconds * 1.2 * times;
  }

  async slots(): Promise<number> {
    const place = await this.open();
    return "slots" in place ? place.slots : 1;
  }

  control(scope: Scope, keepsLinters = false): Promise<Outcome> {
    const key = JSON.stringify([scope, keepsLinters]);
    const control = this.controls.get(key) ?? this.runAlone({ ...UNALTERED, keepsLinters }, scope);
    this.controls.set(key, control);
    this.controlled.add(scope);
    return control;
  }

  /** A failure is held against the unaltered run of the same scope. */
  async run(experiment: Experiment, scope: Scope, control = scope): Promise<Outcome> {
    const outcome = await this.runAlone(experiment, scope);
    const isCompared = outcome.result === "failed" || (outcome.result === "passed" && this.controlled.has(control));
    return isCompared ? comparedWith(await this.control(control, experiment.keepsLinters), outcome) : outcome;
  }

  private open(): Promise<ExperimentPlace | Unknown> {
    this.place ??= this.choosePlace();
    return this.place;
  }

  private async choosePlace(): Promise<ExperimentPlace | Unknown> {
    const { prove, unconfined, env } = this.request;
    const { root, tree, scratch } = this.change;
    const project = { root, scratch, paths: tree.paths() };
    if (prove === false) return untried("the extra runs were turned off");
    if (unconfined) return copyOf(project, false);
    const confinement = await findConfinement(env);
    if (confinement.way !== undefined) return confinement.open(project);
    if (!prove || !isInCi(env))
      return untried(
        `no extra runs were made, since ${confinement.why}; \`agent-handoff doctor\` says how to get proof`,
      );
    this.remarks.push(`The extra runs were made unconfined, in a plain copy, since ${confinement.why}.`);
    return copyOf(project, false);
  }

  private async runAlone(experiment: Experiment, scope: Scope): Promise<Outcome> {
    const place = await this.open();
    if (!("slots" in place)) return place;
    while (this.running >= place.slots) await new Promise<void>((wake) => this.waiting.push(wake));
    this.running++;
    try {
      return await this.runIn(place, experiment, scope);
    } catch (error) {
      return { result: "unknown", why: `the extra run could not be set up (${oneLine(reasonOf(error), 100)})` };
    } finally {
      this.running--;
      this.waiting.shift()?.();
    }
  }

  private async runIn(
    place: ExperimentPlace,
    { purpose, versions, command, limitSeconds, keepsLinters }: Experiment,
    scope: Scope,
  ): Promise<Outcome> {
    const { cwd, signal, onTrial, timeoutSeconds = 1800 } = this.request;
    if (signal?.aborted) return INTERRUPTED;
    if (this.secondsLeft() <= 0 || (keepsLinters && this.secondsLeft() < this.checkSeconds / 2)) return NO_TIME;
    if (!this.announced.has(purpose) && purpose !== UNALTERED.purpose) onTrial?.(purpose);
    this.announced.add(purpose);
    const whole = { command: command ?? this.request.command, versions: [] };
    const check = keepsLinters ? whole : withoutLinters(this.change, whole.command);
    const limit = limitSeconds ?? timeoutSeconds;
    const env = Object.fromEntries(Object.entries(this.request.env).filter(([name]) => !WITHHELD.test(name)));
    const request = { command: check.command, cwd, env, signal, timeoutSeconds: Math.min(limit, this.secondsLeft()) };
    const laid = new Map([...check.versions, ...versions, ...scope].map((version) => [version.path, version]));
    const { leak, ...capture } = await place.run([...laid.values()], request);
    const { ending, seconds } = capture.result;
    if (ending === "interrupted") return INTERRUPTED;
    if (ending === "timed out")
      return request.timeoutSeconds < limit
        ? NO_TIME
        : { result: "unknown", kind: "hung", why: `an extra run did not end within ${Math.ceil(limit)} s` };
    if (!limitSeconds) this.longestSeconds = Math.max(this.longestSeconds, seconds);
    return leak
      ? { result: "unknown", why: `the run in the copy read ${leak} from the real tree` }
      : outcomeOf(capture);
  }
}

function untried(why: string): Unknown {
  return { result: "unknown", kind: "untried", why };
}

function outcomeOf(capture: Capture): Outcome {
  const { result, tests } = capture;
  const lastLine = oneLine(result.tail.trim().split("\n").at(-1) ?? "", 100);
  if (couldNotRun(result) && !tests) return { result: "unknown", why: `the extra run could not start (${lastLine})` };
  return hasPassed(capture)
    ? { result: "passed", tests }
    : { result: "failed", tests, isUnloaded: LOAD_ERROR.test(result.tail) };
}
