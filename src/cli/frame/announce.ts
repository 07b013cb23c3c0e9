import { printable } from "../../system/text.ts";
import type { Io } from "./io.ts";

/** Shows a command before it runs. Control characters are spelled out, so that no part of it can hide. */
export function announceCommand(io: Io, command: string): void {
  io.stderr(`$ ${printable(command) === command ? command : printable(JSON.stringify(command))}\n`);
}
