import type { CommandSyntax, OptionSpec } from "../../system/command-line.ts";
import type { Io } from "./io.ts";

/** Redaction would break an option that `holds` a command to store, or the name of something to look up. */
export type OptionSpecs = Record<string, OptionSpec & { holds?: "command" | "name" }>;

type SingleValue<Spec> = Spec extends { number: true }
  ? number
  : Spec extends { choices: readonly (infer Choice)[] }
    ? Choice
    : string;

type OptionValue<Spec> = Spec extends { value: string }
  ? Spec extends { many: true }
    ? SingleValue<Spec>[]
    : SingleValue<Spec> | (Spec extends { required: true } ? never : undefined)
  : boolean;

export type OptionValues<Specs extends OptionSpecs> = { [Name in keyof Specs]: OptionValue<Specs[Name]> };

export interface Invocation<Options> {
  args: string[];
  /** The words after `--`, for a command whose usage ends in `[-- CMD...]`. Otherwise they are among `args`. */
  rest: string[];
  options: Options & { json: boolean };
  io: Io;
}

export interface CommandOutput {
  /** Printed with `--json`. */
  json: unknown;
  /** Printed otherwise, with control characters removed unless `isStyled`. */
  text: string;
  /** The text holds colour codes, and users' text in it has been through `printable`. */
  isStyled?: boolean;
  /** Lines for stderr, in either mode. */
  remarks?: string[];
  exitCode?: number;
}

interface CommandSpec<Specs extends OptionSpecs, Options> extends Pick<CommandSyntax, "usage" | "details"> {
  /** One or two words: "verify", "job run". */
  name: string;
  options: Specs;
  run(invocation: Invocation<Options>): CommandOutput | Promise<CommandOutput>;
}

export type Command = CommandSpec<OptionSpecs, Record<string, unknown>>;

/** Gives `run` the types of the declared options. `--json` and `--help` are added to every command. */
export function defineCommand<const Specs extends OptionSpecs>(spec: CommandSpec<Specs, OptionValues<Specs>>): Command {
  return spec as Command;
}

export const TASK_OPTION = {
  task: {
    value: "NAME",
    holds: "name",
    help: "The named task (default: AGENT_HANDOFF_TASK, else the only one or this branch's)",
  },
} as const;
