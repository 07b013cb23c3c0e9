import { listSome } from "../../system/text.ts";
import { CONFIG_FILE } from "../config.ts";
import type { Document } from "../markdown/document.ts";
import { unknownHeadings } from "../state/sections.ts";
import { excerpt } from "./advice.ts";

/** For a section that was not found: the headings that might be it, and how to say which. Starts with a space. */
export function describeUnknownHeadings(kind: "goal" | "nextStep", documents: (Document | undefined)[]): string {
  const found = documents.flatMap((document) => (document ? unknownHeadings(document) : []));
  if (found.length === 0) return "";
  const listed = listSome([...new Set(found.map(({ source }) => `"${excerpt(source, 40)}"`))], 12);
  return ` These were found, and not known: ${listed}. If one is it, put {"headings": {"${kind}": "HEADING"}} in ${CONFIG_FILE}.`;
}
