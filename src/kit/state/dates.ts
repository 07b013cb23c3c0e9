const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MONTH = `(?<month>${MONTHS.join("|")})[a-z]*\\.?`;
const TIME =
  "(?:[T ]\\s*(?<time>\\d\\d:\\d\\d(?::\\d\\d)?)(?:\\.\\d+)? ?(?<zone>Z|(?:UTC|GMT)(?![+-])|(?:UTC|GMT)?[+-]\\d\\d:?\\d\\d)?)?";

/** Only forms with one reading. `03/04/2026` is not among them. */
const DATE_FORMS = [
  `(?<!\\d)(?<year>\\d{4}) ?[-/.年] ?(?<month>\\d\\d?) ?[-/.月] ?(?<day>\\d\\d?)(?!\\d)日?${TIME}`,
  `\\b${MONTH} (?<day>\\d\\d?)(?:st|nd|rd|th)?,? (?<year>\\d{4})`,
  `\\b(?<day>\\d\\d?)(?:st|nd|rd|th)? ${MONTH},? (?<year>\\d{4})`,
  `\\b(?<day>\\d\\d?)\\.(?<month>\\d\\d?)\\.(?<year>\\d{4})`,
].map((form) => new RegExp(form, "i"));

/** The first readable date in a text, in milliseconds. One without a zone is in the local zone, as its writer meant. */
export function findDate(text: string): number | undefined {
  for (const form of DATE_FORMS) {
    const { year, month = "", day = "", time = "00:00", zone = "" } = form.exec(text)?.groups ?? {};
    if (!year) continue;
    const monthNumber = String(MONTHS.indexOf(month.toLowerCase()) + 1 || month).padStart(2, "0");
    const offset = zone.replace(/^(?:UTC|GMT)(.*)/i, (_, rest) => rest || "Z");
    const moment = Date.parse(`${year}-${monthNumber}-${day.padStart(2, "0")}T${time}${offset}`);
    if (!Number.isNaN(moment)) return moment;
  }
  return undefined;
}

/** Whether a text seems to give a date, readable or not. */
export function mentionsDate(text: string): boolean {
  return /\b\d\d?[-/]\d\d?[-/]\d{2,4}\b|\b\d\d?\.? (?:de )?[^\s\d]{3,12} (?:de )?20\d\d\b|\b20\d\d-\d\d-\d\d/.test(
    text,
  );
}

/** To the second, in UTC. */
export function timestamp(moment: number = Date.now()): string {
  return new Date(moment).toISOString().replace(/\.\d+Z$/, "Z");
}

/** The day on the user's own calendar, for a date that is written with no zone. */
export function localDate(moment: number = Date.now()): string {
  return timestamp(moment - new Date(moment).getTimezoneOffset() * 60_000).slice(0, 10);
}
