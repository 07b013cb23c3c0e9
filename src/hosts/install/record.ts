// What `install` wrote, so that it can upgrade or remove exactly that. It holds none of the user's own settings.

import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { digestOf } from "../../system/digest.ts";
import { KitError } from "../../system/errors.ts";
import { readTextFile } from "../../system/text-file.ts";
import { validate } from "../../system/validate.ts";
import { parseFields } from "../fields.ts";
import { userStateFolder } from "../locations.ts";
import { pieceSchema } from "./pieces.ts";
import type { InstallScope } from "./scope.ts";

const VERSION = 1;

const recordSchema = z.object({
  version: z.literal(VERSION),
  /** The parts that were turned down, for each host that is set up. */
  skipped: z.record(z.string(), z.array(z.string())),
  /** A piece stays for as long as it has an owner: a host's id, or the name of another integration. */
  entries: z.array(z.object({ owners: z.array(z.string()), piece: pieceSchema })),
  /** JSON objects and lists that we filled: `blank` is the white space that one held, or null if we made it. */
  hollows: z.array(z.object({ path: z.string(), at: z.array(z.string()), blank: z.nullable(z.string()) })),
  createdFiles: z.array(z.string()),
  createdFolders: z.array(z.string()),
});

export type InstallRecord = z.infer<typeof recordSchema>;

export function hashOf(text: string): string {
  // A checkout may have changed the line ends of a project's files.
  return digestOf(text.replaceAll("\r\n", "\n"), 64);
}

/** A project's record is kept outside it, so that no repository can tell `uninstall` what to delete. */
export function recordPath({ env, project }: InstallScope): string {
  return join(userStateFolder(env), project ? `install-${hashOf(project).slice(0, 16)}.json` : "install.json");
}

export function readRecord(scope: InstallScope): InstallRecord {
  const path = recordPath(scope);
  if (!existsSync(path)) {
    return { version: VERSION, skipped: {}, entries: [], hollows: [], createdFiles: [], createdFolders: [] };
  }
  const data = parseFields(readTextFile(path).text);
  if (!data) {
    throw new KitError("unreadable", `${path} is damaged. Delete it and run \`agent-handoff install\` to rebuild it.`);
  }
  if (Number(data.version) > VERSION) {
    throw new KitError("unsupported_version", `${path} was written by a newer agent-handoff-kit. Upgrade this one.`);
  }
  return validate(recordSchema, data, path);
}
