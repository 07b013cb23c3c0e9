// Credentials are stored encrypted. The key is the user's and lies outside every project, so a copy of the store lacks it.
import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { KitError } from "../../system/errors.ts";
import { ensureKey, keyFile, readKey } from "../store/user-keys.ts";

const MARK = "aes-256-gcm:";
const SHORTEST_KEY = 32;

export function isSealed(stored: string): boolean {
  return stored.startsWith(MARK);
}

/** It opens only for the same `url`, so nobody who can write to the store can have it sent elsewhere. */
export async function seal(text: string, url: string, env: NodeJS.ProcessEnv): Promise<string> {
  if (!env.AGENT_HANDOFF_SECRET_KEY) await ensureKey("secret.key", env);
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", keyOf(env), nonce).setAAD(Buffer.from(url));
  const body = Buffer.concat([cipher.update(text), cipher.final()]);
  return `${MARK}${Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64")}`;
}

export function unseal(stored: string, url: string, env: NodeJS.ProcessEnv): string {
  const bytes = Buffer.from(stored.slice(MARK.length), "base64");
  try {
    const decipher = createDecipheriv("aes-256-gcm", keyOf(env), bytes.subarray(0, 12), { authTagLength: 16 });
    decipher.setAAD(Buffer.from(url)).setAuthTag(bytes.subarray(12, 28));
    return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString();
  } catch {
    throw new KitError(
      "unauthorized",
      `The credentials of ${url} were stored with another key than this one. Set AGENT_HANDOFF_SECRET_KEY to that key, ` +
        `which by default is in ${keyFile("secret.key", env)} where they were stored, or run \`agent-handoff job register\` again.`,
    );
  }
}

function keyOf(env: NodeJS.ProcessEnv): Buffer {
  const given = (env.AGENT_HANDOFF_SECRET_KEY || readKey("secret.key", env)).trim();
  if (given.length >= SHORTEST_KEY) return createHash("sha256").update(given).digest();
  throw new KitError(
    "invalid_input",
    `The secret key has under ${SHORTEST_KEY} characters. Make one: openssl rand -hex 32`,
  );
}
