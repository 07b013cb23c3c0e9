// Team tasks and handoff records have a ULID, and a counter for people: CTX-0001, HO-0001.
import type { SqlValue } from "../store/sql.ts";

export function displayId(prefix: string, number: number): string {
  return `${prefix}-${String(number).padStart(4, "0")}`;
}

/** A condition on `$1` for the row that either form names. */
export function whereReference(alias: string, prefix: string, reference: string): [string, SqlValue[]] {
  const digits = new RegExp(`^${prefix}-(\\d{1,15})$`, "i").exec(reference)?.[1];
  return digits ? [`${alias}.number = $1`, [Number(digits)]] : [`${alias}.id = $1`, [reference.toUpperCase()]];
}
