import { KitError, messageOf } from "../../system/errors.ts";

/** For JSON that was typed or piped in. `advice` is the next step if it is none. */
export function parseJson(text: string, subject: string, advice: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = text.trim() ? `is not valid JSON (${messageOf(error)})` : "is empty";
    throw new KitError("invalid_input", `${subject} ${cause}. ${advice}`);
  }
}
