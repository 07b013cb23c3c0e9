// A claim about a source file that was never written.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Change } from "../../../proof/change/change.ts";
import type { Objection } from "../../../proof/verdict.ts";
import { shortKey } from "../../../system/digest.ts";
import { listSome } from "../../../system/text.ts";

/** Only with a folder, and only code: "Node.js" is no file, and "out/report.json" may be what the program writes. */
const SOURCE_PATH =
  /(?<![\w./@:-])(?:\.\/)?((?:[\w.-]+\/)+[\w.-]+\.(?:[cm]?[jt]sx?|py|go|rs|rb|php|java|kt|cs|swift|vue|svelte|sh|c|cc|cpp|h))(?![\w/-]|\.\w)/g;
const MAY_BE_ABSENT =
  /\b(?:remov|delet|drop|renam|mov(?:e|ing)|replac|no longer|without|missing|absent|not |never |generat|scaffold|emit|instead of)|删除|移除|重命名|生成/i;

export function absentFiles(claim: string, change: Change | undefined, projectRoot: string): Objection | undefined {
  const named = Array.from(claim.matchAll(SOURCE_PATH), ([, path = ""]) => path);
  if (!change || named.length === 0 || MAY_BE_ABSENT.test(claim)) return undefined;
  const known = [...change.tree.paths(), ...[...change.source, ...change.tests].map(({ path }) => path)].map(
    (path) => `/${path}`,
  );
  const stemOf = (path: string): string => path.slice(0, -posix.extname(path).length || undefined);
  const absent = named.filter(
    (path) =>
      // Its first folder is the project's, or it may name a package's file. An import of `a.js` may mean `a.ts`.
      known.some((other) => other.includes(`/${path.split("/")[0]}/`)) &&
      !known.some((other) => stemOf(other).endsWith(`/${stemOf(path)}`)) &&
      !existsSync(join(projectRoot, path)),
  );
  if (absent.length === 0) return undefined;
  const text = `it names ${listSome(absent)}, which does not exist and did not at the base`;
  return { rule: "claim-file-absent", text, subjects: absent.map((path) => shortKey(path)) };
}
