import type { z } from "zod";
import type { Place } from "../store/location.ts";
import type { Store } from "../store/store.ts";

/** Who asks for an operation, and from where. */
export interface Caller extends Place {
  /** Only on "cli" has a person or their agent typed the command, so only there may a state file's command be run. */
  surface: "cli" | "mcp" | "http";
  /** If given, every folder that the caller names must lie in one of these. See `resolveFolder`. */
  allowedFolders?: readonly string[];
  /** Aborts when the caller has stopped waiting. */
  signal?: AbortSignal;
  /** Shows a line at once, where the surface can. */
  notify?(line: string): void;
}

export interface Context extends Caller {
  store(): Promise<Store>;
}

/** Something that the backend does. It is written once, beside its feature; the CLI, MCP and HTTP only translate. */
export interface Operation<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  /** In snake_case. It is also the name of its MCP tool, if it has one. */
  name: string;
  description: string;
  input: Input;
  /** Plain JSON. Fields that it does not list are dropped. */
  output: Output;
  /** Starts nothing new, and never creates a store. */
  readOnly: boolean;
  /** Works on the caller's own files, so it is neither sent to a server nor offered by one. */
  localOnly?: true;
  run(context: Context, input: z.output<Input>): Promise<z.input<Output>>;
}

export function defineOperation<Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return operation;
}
