import { z } from "zod";
import { HEADLESS_HOSTS } from "../../hosts/launch/types.ts";
import { findProgram } from "../../system/find-program.ts";
import { defineOperation } from "../operations/operation.ts";

export const listAgents = defineOperation({
  name: "list_agents",
  description: "List the agents that can take a job.",
  readOnly: true,
  input: z.strictObject({}),
  output: z.array(z.object({ name: z.string(), available: z.boolean(), command: z.string().optional() })),
  run: async ({ env }) =>
    HEADLESS_HOSTS.map((name) => ({ name, available: findProgram([name], env) !== undefined, command: name })),
});
