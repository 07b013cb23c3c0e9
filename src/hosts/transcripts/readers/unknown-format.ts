// Agents whose format has no reader. Their session is found by its id, and its files are passed on whole.
import { basename, dirname, join, sep } from "node:path";
import { KitError } from "../../../system/errors.ts";
import { isFolder, modifiedAt, relativePath } from "../../../system/files.ts";
import { describeFields, parseFields } from "../../fields.ts";
import { userHome } from "../../locations.ts";
import { readLines } from "../lines.ts";
import { filesBelow } from "../store-files.ts";
import type { Session, SessionStore, TranscriptEvent } from "../types.ts";

const SEARCH_DEPTH = 6;
const TEXT_FILE = /\.(jsonl?|ndjson|md|txt)$/;
const RECORDS_FILE = /\.(jsonl?|ndjson)$/;
const BATCH_LENGTH = 256 * 1024;

export function unknownFormatStore(host: string, folders: string[]): SessionStore {
  const sessionAt = (path: string, id: string): Session => ({ host, id, path, updatedAt: modifiedAt(path) });
  return {
    traces: () => [],
    async find(id, env) {
      const places = folders.flatMap((folder) => placesOf(id, join(userHome(env), folder)));
      return places.map((path) => sessionAt(path, id));
    },
    describe: (path) => (TEXT_FILE.test(path) ? sessionAt(path, basename(path).replace(TEXT_FILE, "")) : undefined),
    open: async ({ path }) => read(path),
  };
}

/** Each file or folder that is named after the id and holds records. `ID.settings.json` beside `ID.jsonl` is not one. */
function placesOf(id: string, root: string): string[] {
  const isNamed = (name: string): boolean => name === id || name.endsWith(`_${id}`) || name.endsWith(`-${id}`);
  const places = filesBelow(root, SEARCH_DEPTH).flatMap((file) => {
    if (!RECORDS_FILE.test(file)) return [];
    const names = relativePath(root, file).split("/");
    const index = names.findIndex((name) => isNamed(name.replace(RECORDS_FILE, "")));
    return index === -1 ? [] : join(root, names.slice(0, index + 1).join(sep));
  });
  // A folder beside a file of the same name holds that file's side files.
  const unique = new Set(places);
  return [...unique].filter((place) => !unique.has(`${place}.jsonl`) && !unique.has(`${place}l`));
}

function* read(path: string): Generator<TranscriptEvent> {
  const sideFolder = path.replace(RECORDS_FILE, "");
  const files = [...(isFolder(path) ? [] : [path]), ...filesBelow(sideFolder, SEARCH_DEPTH)];
  const database = files.find((file) => /\.(db|sqlite3?)$/.test(file));
  if (database) throw notText(database);
  for (const file of files.filter((name) => TEXT_FILE.test(name))) {
    yield { kind: "note", text: `The file ${relativePath(dirname(path), file)}:` };
    let batch = "";
    for (const { text } of readLines(file)) {
      if (text.includes("\0")) throw notText(file);
      // Unescaped, a record can be read, and its secrets can be found.
      const record = text.startsWith("{") ? parseFields(text) : undefined;
      batch += record ? `${describeFields(record)}\n\n` : `${text}\n`;
      if (batch.length < BATCH_LENGTH) continue;
      yield { kind: "raw", text: batch };
      batch = "";
    }
    if (batch.trim()) yield { kind: "raw", text: batch };
  }
}

function notText(file: string): KitError {
  return new KitError(
    "unreadable",
    `Part of the session is in ${file}, which is not text. Export the session and pass that file to --session.`,
  );
}
