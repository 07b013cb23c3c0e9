import { isKitError, KitError, messageOf, systemCodeOf } from "../../system/errors.ts";

/** PostgreSQL's SQLSTATE codes, or their beginnings. */
const GONE = /^(08|57P0|53300|25P03)/;
const BAD_LOGIN = /^28/;
const NO_DATABASE = /^3D000/;
const CANNOT_WRITE = /^(42501|25006|53100)/;
const TOO_LARGE = /^54000/;
const BAD_ENCODING = /^22P05/;

export function isDeadlock(error: unknown): boolean {
  return systemCodeOf(error) === "40P01";
}

/** For an error of `pg`. A fault in our own SQL stays as it is. */
export function explainPostgresError(label: string, error: unknown): unknown {
  if (isKitError(error) || isOurMistake(error)) return error;
  const code = systemCodeOf(error) ?? "";
  // When a name has several addresses and all refuse, Node's error has a code but no message.
  const detail = messageOf(error) || code;
  const isFromServer = error instanceof Error && "severity" in error;
  if (BAD_LOGIN.test(code) || /\bpassword\b/.test(isFromServer ? "" : detail)) {
    return new KitError(
      "unavailable",
      `PostgreSQL at ${label} refused the login (${detail}). Check the user and password in AGENT_HANDOFF_DB. A job's agent is not given the password.`,
    );
  }
  if (!isFromServer || GONE.test(code)) {
    return new KitError(
      "unavailable",
      `Cannot reach PostgreSQL at ${label} (${detail}). Check that it is running, then try again.`,
    );
  }
  if (NO_DATABASE.test(code)) {
    return new KitError("unavailable", `There is no database ${label}. Create it with createdb, then try again.`);
  }
  if (CANNOT_WRITE.test(code)) {
    return new KitError("unwritable", `Cannot write to ${label} (${detail}). Check the user's rights and the disk.`);
  }
  if (BAD_ENCODING.test(code)) {
    return new KitError("unwritable", `${label} cannot hold this text (${detail}). Use a database in UTF8.`);
  }
  if (TOO_LARGE.test(code)) {
    return new KitError("limit_exceeded", `A name or key is too long for PostgreSQL (${detail}). Use a shorter one.`);
  }
  return error;
}

function isOurMistake(error: unknown): boolean {
  return error instanceof TypeError || systemCodeOf(error) === "ERR_ASSERTION";
}
