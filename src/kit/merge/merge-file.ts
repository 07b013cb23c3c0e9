// Merges two versions of a state file where what both sides meant is plain. It never raises a claim.

import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import { lineEndOf } from "../../system/text-file.ts";
import { Document } from "../markdown/document.ts";
import { findDate } from "../state/dates.ts";
import type { FileKind } from "../state/find.ts";
import { readHeader, writeHeader } from "../state/header.ts";
import type { Marker } from "../state/model.ts";
import { isPlaceholder } from "../state/sections.ts";
import { renumberTheirs } from "./renumber.ts";
import { type Unit, unitsOf } from "./units.ts";

export interface Versions {
  /** Without it, nothing counts as deleted or as unchanged. */
  base: string | undefined;
  ours: string;
  theirs: string;
}

/** `doubt` says what a person has to settle. */
export type Merged = { text: string; remarks: string[] } | { doubt: string };

type Side = Map<string, Unit>;

const quote = ({ item, text }: Unit): string => `"${oneLine(redactSecrets(item?.claim ?? text), 60)}"`;
const isSame = (a: Unit | undefined, b: Unit): boolean => oneLine(a?.text ?? "") === oneLine(b.text);

export function mergeFile(file: FileKind, path: string, given: Versions): Merged {
  // Only this file's entries can tell which D-002 they supersede.
  const versions = file === "decisions" ? { ...given, theirs: renumberTheirs(file, given)(given.theirs) } : given;
  const [base, ours, theirs] = [versions.base ?? "", versions.ours, versions.theirs].map(
    (text): Side => new Map(unitsOf(new Document(path, text), file).map((unit) => [unit.key, unit])),
  ) as [Side, Side, Side];
  const doubt = findRewrite(base, ours, theirs);
  if (doubt) return { doubt };

  const merged: Unit[] = [];
  const remarks: string[] = [];
  for (const key of orderOf(ours, theirs)) {
    const [old, mine, other] = [base.get(key), ours.get(key), theirs.get(key)];
    const unit = mine ?? (other as Unit);
    if (!mine || !other) {
      if (!old) merged.push(unit);
      else if (!isSame(old, unit)) return { doubt: `one side removed ${quote(unit)}, and the other changed it` };
      continue;
    }
    const chosen =
      isSame(mine, other) || isSame(old, other) ? mine : isSame(old, mine) ? other : reconcile(mine, other);
    if (!chosen) return { doubt: `both sides changed ${quote(mine)}` };
    if (mine.item && !old && versions.base !== undefined && !isSame(mine, other))
      remarks.push(`kept once the duplicated item ${quote(mine)}, which both sides added`);
    if (mine.role === "step" && chosen !== mine && chosen !== other)
      remarks.push(`kept both sides' words in ${quote(chosen)}`);
    merged.push({ ...mine, text: chosen.text, isBullet: chosen.isBullet });
  }
  const keys = new Set(merged.map(({ key }) => key));
  const orphan = merged.find(({ parent }) => parent !== undefined && !keys.has(parent));
  if (orphan) return { doubt: `one side added ${quote(orphan)} below something that the other removed` };
  return { text: written(merged, lineEndOf(versions.ours)), remarks };
}

/** Two new wordings of one thing look like one removal and two additions at its place. */
function findRewrite(base: Side, ours: Side, theirs: Side): string | undefined {
  const [mine = [], other = []] = [ours, theirs].map((side) =>
    [...side.values()].filter(({ key }) => !base.has(key) && !(ours.has(key) && theirs.has(key))),
  );
  const rewritten = [...base.values()].find(({ key, role, after }) => {
    const standsIn = (unit: Unit): boolean => unit.after === after && unit.role === role;
    return role !== "entry" && !ours.has(key) && !theirs.has(key) && mine.some(standsIn) && other.some(standsIn);
  });
  return rewritten && `both sides reworded ${quote(rewritten)}`;
}

/** Ours in order. What only they have follows its neighbour there, after whatever we added in the same list. */
function orderOf(ours: Side, theirs: Side): string[] {
  const order = [...ours.values()];
  let place = 0;
  for (const unit of theirs.values()) {
    const own = ours.get(unit.key);
    if (own) {
      const ahead = order.indexOf(own, place);
      place = (ahead === -1 ? order.indexOf(own) : ahead) + 1;
      continue;
    }
    const isOurAddition = (next: Unit | undefined): boolean =>
      !!next && !theirs.has(next.key) && next.rank >= unit.rank;
    while (isOurAddition(order[place])) place++;
    order.splice(place++, 0, unit);
  }
  return order.map(({ key }) => key);
}

const CLAIMS: Marker[] = ["assumption", "pending", "completed", "verified"];

/** Both sides changed it, each in their own way. */
function reconcile(mine: Unit, other: Unit): Unit | undefined {
  const { role, item } = mine;
  if (item && other.item) {
    const [ours = -1, theirs = -1] = [item, other.item].map(({ marker }) => CLAIMS.indexOf(marker));
    if (ours === -1 || theirs === -1) return undefined;
    const steps = [item.verifyStep, other.item.verifyStep];
    // Choosing between two checks needs a reason.
    if (steps[0] && steps[1] && steps[0] !== steps[1]) return undefined;
    return theirs < ours || (theirs === ours && !steps[0] && steps[1] && item.marker !== "verified") ? other : mine;
  }
  if (role === "header")
    return { ...mine, text: writeHeader({ ...readHeader(other.text)?.values, ...readHeader(mine.text)?.values }) };
  if (isPlaceholder(mine.text) || isPlaceholder(other.text)) return isPlaceholder(mine.text) ? other : mine;
  if (role === "stamp") return (findDate(other.text) ?? 0) > (findDate(mine.text) ?? 0) ? other : mine;
  if (role !== "step" || /^\s*(?:```|~~~|#)/m.test(`${mine.text}\n${other.text}`)) return undefined;
  if (mine.text.includes(other.text) || other.text.includes(mine.text))
    return mine.text.includes(other.text) ? mine : other;
  return {
    ...mine,
    text: `${mine.text} (and from the merged branch: ${other.text.replace(/^\s*(?:[-+*]|\d+[.)]) /, "")})`,
  };
}

function written(units: Unit[], lineEnd: string): string {
  const parts = units.map(({ lead, after, text, isBullet }, index) => {
    const previous = units[index - 1];
    if (previous?.key === after || !previous || /\S/.test(lead)) return lead + text;
    return (previous.isBullet && isBullet ? "\n" : "\n\n") + text;
  });
  return `${parts.join("")}\n`.replace(/\r\n?|\n/g, lineEnd);
}
