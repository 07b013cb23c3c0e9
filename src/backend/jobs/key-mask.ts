// Hides the secrets within an agent's reach from what it says. Only exact values, since programs read its reply.
import { knownSecrets } from "../../system/secrets/env-files.ts";
import { secrecyOf } from "../../system/secrets/names.ts";
import { REDACTED, secretValues } from "../../system/secrets/redact.ts";

const ORDINARY_WORD = /^[a-z_-]{1,15}$/i;

export function keyMask(cwd: string, env: NodeJS.ProcessEnv): (text: string) => string {
  // A host's output is JSON, where a quote or a backslash is escaped.
  const keys = knownSecrets(cwd, env, keysIn).flatMap((key) => [JSON.stringify(key).slice(1, -1), key]);
  const password = /^postgres(?:ql)?:\/\/[^:/@]*(:.+@)/i.exec(env.AGENT_HANDOFF_DB ?? "")?.[1];
  return (text) =>
    keys.reduce(
      (rest, key) => rest.replaceAll(key, REDACTED),
      password ? text.replaceAll(password, `:${REDACTED}@`) : text,
    );
}

/** Under a name such as LOOKUP_KEY, a word is only a word. */
function keysIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) =>
    secrecyOf(name) === "certain" || !ORDINARY_WORD.test(value) ? secretValues({ [name]: value }) : [],
  );
}
