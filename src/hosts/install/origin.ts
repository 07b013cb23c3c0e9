import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../system/package.ts";
import { readFields } from "../fields.ts";

/** The full package from which a skill folder loads the backend. A full package is its own origin. */
export function originRoot(folder: string = packageRoot): string {
  const pointer = join(folder, "dist/origin.txt");
  return !existsSync(join(folder, "src")) && existsSync(pointer) ? readFileSync(pointer, "utf8") : folder;
}

/** Undefined if the folder has no readable package.json. */
export function manifestField(folder: string, field: "name" | "version"): unknown {
  return readFields(join(folder, "package.json"))[field];
}
