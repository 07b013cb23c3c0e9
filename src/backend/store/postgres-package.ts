// `pg` is an optional peer: only someone who names a PostgreSQL store has to install it.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { KitError, systemCodeOf } from "../../system/errors.ts";
import { packageRoot } from "../../system/package.ts";
import { shellJoin } from "../../system/text.ts";

export function loadPg(): Promise<typeof import("pg")> {
  return import("pg").catch((error: unknown) => {
    if (!systemCodeOf(error)?.endsWith("MODULE_NOT_FOUND")) throw error;
    throw new KitError("unavailable", `A PostgreSQL store needs the package pg. Run: ${installCommand(packageRoot)}`);
  });
}

/** What puts the package where the copy of the kit in `root` finds it. */
export function installCommand(root: string): string {
  const npm = (...words: string[]): string => shellJoin(["npm", ...words, "--ignore-scripts"]);
  // In a clone it is a dev dependency too, and npm leaves those out even when asked for one by name.
  if (basename(dirname(root)) !== "node_modules") return npm("install", "--include=dev", "--prefix", root);
  const project = dirname(dirname(root));
  const place = existsSync(join(project, "package.json")) ? ["--prefix", project] : ["--global"];
  return npm("install", "pg@8", ...place);
}
