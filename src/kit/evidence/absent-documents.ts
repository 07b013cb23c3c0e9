// Someone's word that a document is written says nothing if there is no such document.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Code } from "../../proof/tree/working-tree.ts";

/** A bare "contract.pdf" may lie anywhere, and a path that starts with a host or a home folder does lie elsewhere. */
const DOCUMENT =
  /(?<![\w./\\@:~*>}-])(?:\.\/)?((?:\.?[\w-]+\/)(?:[\w.-]+\/)*[\w.-]+\.(?:mdx?|rst|adoc|txt|pdf|html|svg|png)|[\w.-]+\.(?:mdx?|rst|adoc))(?![\w/-]|\.\w)/g;
/** Next to the name, since "docs/upgrade.md says how to remove the cache" does need its file. */
const SAID_BEFORE =
  /(?:\b(?:(?:remov|delet|drop|renam|mov|replac|generat|writ(?=es))\w*|no|without|instead of|upstream|their)\b[^,;:]{0,16}|删除.{0,3}|移除.{0,3})$/i;
const SAID_AFTER =
  /^\W*(?:(?:is|are|was|were|has been|gets?) (?:removed|deleted|dropped|renamed|moved|merged|replaced|generated|gone|absent)|(?:does not|no longer) exist|已?(?:删除|移除))/i;

/** The documents that a claim names, and that the project in `root` does not have. */
export function absentDocuments(claim: string, root: string, code: Code): string[] {
  const named = [...claim.matchAll(DOCUMENT)].flatMap(({ 0: whole, 1: path = "", index }) =>
    SAID_BEFORE.test(claim.slice(0, index)) || SAID_AFTER.test(claim.slice(index + whole.length)) ? [] : path,
  );
  if (named.length === 0) return [];
  const known = code.paths().map((path) => `/${path.toLowerCase()}`);
  return named.filter(
    (path) => !known.some((other) => other.endsWith(`/${path.toLowerCase()}`)) && !existsSync(join(root, path)),
  );
}
