import type { z } from "zod";
import type { Place } from "../../system/shell.ts";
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
  /** For a job that works in this project and was started by another: the context that has its store. */
  homeOf?(jobId: string): Context | undefined;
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
  readOnly?: boolean;
  /** Works on the caller's own files, so it is not sent to a server, and has no REST route. */
  localOnly?: true;
  /** REST routes of its own, besides the `/api/operations/NAME` that every operation has. */
  routes?: Route<z.output<Output>>[];
  run(context: Context, input: z.output<Input>): Promise<z.input<Output>>;
  /** Stands in for `run` on a server's client, if a step must read the client's own working tree. */
  remotely?(client: Client<Input, Output>, input: z.input<Input>): Promise<z.output<Output>>;
}

interface Client<Input extends z.ZodType, Output extends z.ZodType> extends Caller {
  call: Call;
  /** Runs this operation on the server. */
  send(input: z.input<Input>): Promise<z.output<Output>>;
}

/** The operation's input is the query, the JSON body and the path's parameters, merged in that order. */
export interface Route<Output = unknown> {
  method: "GET" | "POST" | "PATCH";
  /** Below `/api`, with input fields as parameters: `/change-sets/:id`. */
  path: string;
  /** Default: 200. */
  status?: 201;
  /** True makes the status 202: the request was taken, and waits for something else. */
  isPending?(output: Output): boolean;
  /** Answers with this text instead of JSON. */
  markdown?(output: Output): string;
}

/** Runs an operation, here or on a server. */
export type Call = <Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  input: z.input<Input>,
  signal?: AbortSignal,
) => Promise<z.output<Output>>;

export function defineOperation<Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return operation;
}

/** For code that runs beside the operations. */
export function callIn(context: Context): Call {
  return async (operation, input) => operation.output.parse(await operation.run(context, operation.input.parse(input)));
}
