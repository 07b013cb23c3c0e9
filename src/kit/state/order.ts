// An item that must wait for another says so in a bullet below it, by the other's words, since numbers shift.
import type { Item } from "./model.ts";

export function afterNote(claim: string): string {
  return `After: ${claim}`;
}

/** What an item waits for, each as `findItem` takes it. */
export function predecessorsOf({ notes }: Item): string[] {
  return notes.flatMap((note) => /^after ?[:：]\s*(?:(?:item |#)(?=\d+$))?(.+)/is.exec(note)?.[1] ?? []);
}
