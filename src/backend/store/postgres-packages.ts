// `pg` and `pg-boss` are optional peers: only someone who names a PostgreSQL store has to install them.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { KitError, systemCodeOf } from "../../system/errors.ts";
import { packageRoot } from "../../system/package.ts";
import { shellJoin } from "../../system/text.ts";

/** With their major versions, because on Node 20 npm would otherwise pick pg-boss 10. */
const PACKAGES = ["pg@8", "pg-boss@12"];

export async function loadPg(): Promise<typeof import("pg")> {
  return import("pg").catch((error: unknown) => explainMissing("pg", error));
}

export async function loadPgBoss(): Promise<typeof import("pg-boss")> {
  const loaded = await import("pg-boss").catch((error: unknown) => explainMissing("pg-boss", error));
  if (loaded.PgBoss) return loaded;
  throw needed("pg-boss 12, and an older release is installed");
}

function explainMissing(name: string, error: unknown): never {
  throw systemCodeOf(error)?.endsWith("MODULE_NOT_FOUND") ? needed(`the package ${name}`) : error;
}

function needed(what: string): KitError {
  return new KitError("unavailable", `A PostgreSQL store needs ${what}. Run: ${installCommand(packageRoot)}`);
}

/** What puts the packages where the copy of the kit in `root` finds them. */
export function installCommand(root: string): string {
  const npm = (...words: string[]): string => shellJoin(["npm", ...words, "--ignore-scripts"]);
  // In a clone they are dev dependencies too, and npm leaves those out even when asked for them by name.
  if (basename(dirname(root)) !== "node_modules") return npm("install", "--include=dev", "--prefix", root);
  const project = dirname(dirname(root));
  const place = existsSync(join(project, "package.json")) ? ["--prefix", project] : ["--global"];
  return npm("install", ...PACKAGES, ...place);
}
