import type { z } from "zod";
import { type Backend, createBackend } from "../../backend/operations/backend.ts";
import type { Caller, Operation } from "../../backend/operations/operation.ts";
import { printable } from "../../system/text.ts";
import {
  type Command,
  defineCommand,
  type Invocation,
  type OptionSpecs,
  type OptionValues,
  type Outcome,
} from "../frame/command.ts";

/** The one way in which a command reaches the backend. */
export type Call = <Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  input: z.input<Input>,
) => Promise<z.output<Output>>;

interface BackendCommandSpec<Specs extends OptionSpecs> extends Pick<Command, "name" | "usage" | "details"> {
  options: Specs;
  run(invocation: Invocation<OptionValues<Specs>> & { call: Call }): Promise<Outcome>;
}

/** Like `defineCommand`, and gives `run` a `call`. What all backend commands share, such as options, belongs here. */
export function defineBackendCommand<const Specs extends OptionSpecs>(spec: BackendCommandSpec<Specs>): Command {
  return defineCommand({
    ...spec,
    async run(invocation) {
      const { cwd, env, stderr } = invocation.io;
      const caller: Caller = { surface: "cli", cwd, env, notify: (line) => stderr(`${printable(line)}\n`) };
      const backend: Backend = createBackend(caller);
      try {
        return await spec.run({ ...invocation, call: (operation, input) => backend.call(caller, operation, input) });
      } finally {
        await backend.close();
      }
    },
  });
}
