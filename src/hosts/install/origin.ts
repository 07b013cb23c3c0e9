import { existsSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../system/package.ts";
import { readFields, textOfFile } from "../fields.ts";

/** The full package from which a skill folder loads the backend. A full package is its own origin. */
export function originRoot(folder: string = packageRoot): string {
  return (!existsSync(join(folder, "src")) && textOfFile(join(folder, "dist/origin.txt"))) || folder;
}

/** Undefined if the folder has no readable package.json. */
export function manifestField(folder: string, field: "name" | "version"): unknown {
  return readFields(join(folder, "package.json"))[field];
}
