// Git keeps no id for a file that it does not track, and a hook cannot afford to read gigabytes on every turn.

import { readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../system/digest.ts";
import { unlessFailing } from "../../system/errors.ts";
import { ensureIgnoredFolder, writeFileAtomic } from "../../system/files.ts";

/** Less than this is read in a few milliseconds, and leaves nothing on disk. */
const WORTH_KEEPING_BYTES = 16 * 1024 * 1024;

export interface KnownIds {
  /** The id that the file had at an earlier reading, if it has not been touched since. */
  get(path: string): string | undefined;
  keep(ids: Map<string, string>): void;
}

/** `files` are those of `root` that would have to be read. The ids are kept in `home`, the outermost repository. */
export function knownIds(home: string, root: string, files: Map<string, Stats | undefined>): KnownIds | undefined {
  if ([...files.values()].reduce((sum, stats) => sum + (stats?.size ?? 0), 0) < WORTH_KEEPING_BYTES) return undefined;
  const [folder, name] = [join(home, ".handoff/local"), `ids-${digestOf(root)}.json`];
  const stamps = new Map<string, string>();
  for (const [path, stats] of files) {
    // A second write within one tick of the disk's clock would leave the same times.
    const isSettled = stats?.isFile() && Date.now() - stats.ctimeMs > (stats.ctimeMs % 1000 ? 30 : 2000);
    if (stats && isSettled) stamps.set(path, [path, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join());
  }
  // Without the file, or the right to write it, the ids are only worked out again.
  const known = new Map(
    unlessFailing<[string, string][]>(() => [...JSON.parse(readFileSync(join(folder, name), "utf8"))]),
  );
  const get = (path: string): string | undefined => known.get(stamps.get(path) ?? "");
  return {
    get,
    keep: (ids) => {
      if ([...stamps.keys()].every((path) => get(path) === ids.get(path))) return;
      const pairs = [...stamps].map(([path, stamp]) => [stamp, ids.get(path)]);
      unlessFailing(() => writeFileAtomic(join(ensureIgnoredFolder(folder), name), JSON.stringify(pairs)));
    },
  };
}
