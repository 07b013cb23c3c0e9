// The untracked files that must not leave the sender's machine. Whoever wants one sent can `git add` it.
import { lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { readStatus } from "../../system/git.ts";
import { holdsVariables } from "../../system/secrets/env-files.ts";
import { findSecrets } from "../../system/secrets/redact.ts";

/** Their secrets are binary, or have no label to be found by. */
const KEY_STORE = /^[._](?:netrc|pgpass|htpasswd|git-credentials)$|\.(?:key|p12|pfx|jks|keystore|kdbx|ppk|tfstate)$/i;
/** Code is not searched: a test's made-up password must not keep the test from the worker. */
const SETTINGS = /^\.?[^.]+$|\.(?:json|ya?ml|toml|ini|cfg|cnf|conf|config|properties|xml|txt|tfvars|pem|p8)$/i;
const MOST_SEARCHED_BYTES = 1024 * 1024;

export async function secretFiles(root: string): Promise<string[]> {
  const untracked = (await readStatus(root, "--ignore-submodules")).filter(({ code }) => code === "??");
  return untracked.map(({ path }) => path).filter((path) => holdsSecret(join(root, path), posix.basename(path)));
}

function holdsSecret(file: string, name: string): boolean {
  if (holdsVariables(name) || KEY_STORE.test(name)) return true;
  if (!SETTINGS.test(name)) return false;
  try {
    const stats = lstatSync(file);
    return stats.isFile() && stats.size <= MOST_SEARCHED_BYTES && findSecrets(readFileSync(file, "utf8")).length > 0;
  } catch {
    // Git cannot read it either, so it is not sent.
    return false;
  }
}
