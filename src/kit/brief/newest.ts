// Which decision is the newest. Hand-kept files run both ways.
import { findDate } from "../state/dates.ts";
import type { Decision } from "../state/decisions.ts";
import type { State } from "../state/load.ts";

type DatedDecision = Decision & { date: number | undefined };

/** The live decisions. With no ids, no dates and no word on it, their order is unknown. */
export function newestDecisions({ decisions, documents }: State): { decisions: DatedDecision[]; isOrdered: boolean } {
  const text = documents.decisions?.text ?? "";
  const dated = decisions.map((decision) => ({ decision, date: dateOf(text.slice(decision.start, decision.end)) }));
  const [numbered, plain] = [dated.filter(({ decision }) => decision.id), dated.filter(({ decision }) => !decision.id)];
  const dates = plain.flatMap(({ date }) => date ?? []);
  const trend = dates.reduce((sum, date, index) => sum + Math.sign(date - (dates[index - 1] ?? date)), 0);
  const saysNewestFirst =
    /(?:newest|latest|recent) (?:\w+ ){0,2}(?:first|top)|reverse.chron|最新.{0,3}[前上]|倒序/i.test(text.slice(0, 500));
  if (trend < 0 || (trend === 0 && saysNewestFirst)) plain.reverse();
  // One with no date is as old as the one before it.
  let last = 0;
  const ordered = [...plain, ...numbered].map(({ decision, date }) => {
    last = date ?? last;
    return { decision: { ...decision, date }, day: Math.floor(last / 86_400_000) };
  });
  if (plain.length > 0) ordered.sort((a, b) => a.day - b.day);
  return {
    decisions: ordered.flatMap(({ decision }) => (decision.isLive ? [decision] : [])).reverse(),
    isOrdered: plain.length <= 1 || trend !== 0 || saysNewestFirst,
  };
}

/** Its own date, and not one that its reasons mention. */
function dateOf(entry: string): number | undefined {
  const field = /^\W*(?:date|decided|日期)\W*[:：].*/im.exec(entry)?.[0];
  return findDate(field ?? /.*/.exec(entry)?.[0] ?? "");
}
