import * as z from "zod";
import { HEADLESS_HOSTS } from "../../hosts/launch/types.ts";
import { findProgram } from "../../system/find-program.ts";
import { defineOperation } from "../operations/operation.ts";
import { agentView, registeredAgents } from "./agents.ts";

export const listAgents = defineOperation({
  name: "list_agents",
  description: "List the agents that can take a job.",
  readOnly: true,
  input: z.strictObject({}),
  output: z.array(
    agentView.partial().extend({ name: z.string(), available: z.boolean(), command: z.string().optional() }),
  ),
  async run(context) {
    const isInstalled = (name: string): boolean => findProgram([name], context.env) !== undefined;
    return [
      ...HEADLESS_HOSTS.map((name) => ({ name, available: isInstalled(name), command: name })),
      ...(await registeredAgents(await context.store())).map((agent) => ({ ...agent, available: true })),
    ];
  },
});
