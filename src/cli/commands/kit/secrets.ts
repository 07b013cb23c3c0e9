// Keeps secrets out of what is typed into the state files.
import { callersIn } from "../../../hosts/transcripts/callers.ts";
import { KitError, messageOf } from "../../../system/errors.ts";
import { oncePer } from "../../../system/once-per.ts";
import { secretsInCommand } from "../../../system/secrets/commands.ts";
import { variablesBySecret } from "../../../system/secrets/env-files.ts";
import { findSecrets, REDACTED, withoutValues } from "../../../system/secrets/redact.ts";
import type { Command } from "../../frame/command.ts";
import type { Io } from "../../frame/io.ts";

/** A session that cannot be read is no reason to lose what its agent wants to save. */
export const secretsOfChat = oncePer(async ({ cwd, env, stderr }: Io): Promise<string[]> => {
  if (callersIn(env).length === 0) return [];
  const session = await import("../../../hosts/transcripts/calling-session.bundle.ts");
  return session.secretsOfChat(cwd, env).catch((error) => {
    stderr(`The chat was not searched for passwords to leave out. ${messageOf(error)}\n`);
    return [];
  });
});

/** A password of the environment, a .env file or the chat may look like any word, and so is known only by its value. */
export const secretsOf = oncePer(async (io: Io) => {
  const variables = variablesBySecret(io.cwd, io.env);
  const values = [...variables.keys(), ...(await secretsOfChat(io))];
  return { variables, values: values.sort((a, b) => b.length - a.length) };
});

/** Text is redacted, and never in silence. A command would no longer run, so one that holds a secret is refused. */
export function withoutSecrets(command: Command): Command {
  return {
    ...command,
    async run(invocation) {
      const { args, options, io } = invocation;
      let found: string | undefined;
      const clean = async <Value>(typed: Value): Promise<Value> => {
        if (Array.isArray(typed)) return (await Promise.all(typed.map(clean))) as Value;
        if (typeof typed !== "string") return typed;
        const rest = withoutValues(typed, (await secretsOf(io)).values);
        found ??= rest === typed ? findSecrets(typed)[0]?.kind : "a secret of this project";
        return rest as Value;
      };
      const cleaned = { ...options };
      for (const [name, { holds }] of Object.entries(command.options)) {
        const typed = options[name];
        if (!holds) cleaned[name] = await clean(typed);
        else if (holds === "command" && typeof typed === "string") await refuseSecretIn(typed, name, io);
      }
      const namesItems = command.usage?.includes("ITEM");
      const output = await command.run({
        ...invocation,
        args: namesItems ? args : await clean(args),
        options: cleaned,
      });
      if (!found) return output;
      const remark = `What looked like ${found} was written as ${REDACTED}. Name the variable that holds it instead.`;
      return { ...output, remarks: [...(output.remarks ?? []), remark] };
    },
  };
}

async function refuseSecretIn(command: string, option: string, io: Io): Promise<void> {
  const { variables, values } = await secretsOf(io);
  const [known] = await secretsInCommand(command, values, io.cwd);
  const name = known && variables.get(known.value);
  const kind = known ? "a password from the chat" : findSecrets(command)[0]?.kind;
  if (!kind) return;
  throw new KitError(
    "refused",
    `Nothing was changed: --${option} holds ${name ? `the value of ${name}` : `what looks like ${kind}`}, and the state ` +
      `files get committed. Write $${name ?? "NAME"} in its place, with the command in single quotes, and export that variable.`,
  );
}
