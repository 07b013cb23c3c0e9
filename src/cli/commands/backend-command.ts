import { ownJobId } from "../../backend/agents/identity.ts";
import { createBackend } from "../../backend/assembly.ts";
import type { Call, Caller, Context } from "../../backend/operations/operation.ts";
import { KitError } from "../../system/errors.ts";
import { printable } from "../../system/text.ts";
import {
  type Command,
  type CommandOutput,
  defineCommand,
  type Invocation,
  type OptionSpecs,
  type OptionValues,
} from "../frame/command.ts";
import { callServer, findServer } from "../remote-server.ts";

interface BackendAccess {
  /** The one way in which a command reaches the backend, here or on a server. `signal` ends a wait. */
  call: Call;
  /** The server that `call` reaches, if it does not work here. */
  serverUrl: string | undefined;
  /** For work that is no operation, and is done only here. */
  contextFor(access: { readOnly?: boolean }): Context;
}

interface BackendCommandSpec<Specs extends OptionSpecs> extends Pick<Command, "name" | "usage" | "details"> {
  options?: Specs;
  /** It works on this machine's files, so no server can do it. */
  isLocal?: true;
  /** Hosts let a job's agent run it without approval, so it must not be that agent's way onto the network. */
  isPreApproved?: true;
  run(invocation: Invocation<OptionValues<Specs>> & BackendAccess): Promise<CommandOutput>;
}

const SERVER_OPTIONS = {
  url: { value: "URL", help: "Use this agent-handoff-server (default: AGENT_HANDOFF_URL, else none)" },
  token: { value: "TOKEN", help: "Its API_TOKEN (default: AGENT_HANDOFF_TOKEN)" },
} as const;

/** Like `defineCommand`, and gives `run` a `call`. What all backend commands share, such as options, belongs here. */
export function defineBackendCommand<const Specs extends OptionSpecs>(spec: BackendCommandSpec<Specs>): Command {
  return defineCommand({
    ...spec,
    options: { ...(spec.options as Specs), ...SERVER_OPTIONS },
    async run(invocation) {
      const { cwd, env, stderr } = invocation.io;
      const here: Caller = { surface: "cli", cwd, env, notify: (line) => stderr(`${printable(line)}\n`) };
      const server = findServer(invocation.options as { url?: string; token?: string }, env);
      if (server && spec.isLocal) {
        throw new KitError(
          "usage",
          `${spec.name} works on this machine's files, so it cannot go through ${server.url}. Run it where the server is, or add --url "".`,
        );
      }
      if (server && spec.isPreApproved && ownJobId(env))
        throw new KitError("refused", `A job runs ${spec.name} in its own store. Leave out --url.`);
      const backend = createBackend(here);
      const call: Call = (operation, input, signal) => {
        const caller = { ...here, signal };
        if (!server || operation.localOnly) return backend.call(caller, operation, input);
        const send = (given: typeof input): ReturnType<typeof callServer<typeof operation.output>> =>
          callServer(server, caller, operation, given);
        return operation.remotely?.({ ...caller, call, send }, input) ?? send(input);
      };
      try {
        return await spec.run({
          ...invocation,
          call,
          serverUrl: server?.url,
          contextFor: ({ readOnly }) => backend.contextFor(here, readOnly),
        });
      } finally {
        await backend.close();
      }
    },
  });
}
