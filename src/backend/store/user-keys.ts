// Keys that are made on first use. They lie outside every project, where only their user can read them.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { userStateFolder } from "../../hosts/locations.ts";
import { writeFileAtomic } from "../../system/files.ts";
import { withLock } from "../../system/lock.ts";

type KeyName = "secret.key" | "server.token";

export function keyFile(name: KeyName, env: NodeJS.ProcessEnv): string {
  return join(userStateFolder(env), name);
}

export function readKey(name: KeyName, env: NodeJS.ProcessEnv): string {
  return readFileSync(keyFile(name, env), "utf8").trim();
}

export async function ensureKey(name: KeyName, env: NodeJS.ProcessEnv): Promise<string> {
  const file = keyFile(name, env);
  if (existsSync(file)) return readKey(name, env);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  await withLock(`${file}.lock`, async () => {
    if (!existsSync(file)) writeFileAtomic(file, `${randomBytes(32).toString("hex")}\n`, 0o600);
  });
  return readKey(name, env);
}
