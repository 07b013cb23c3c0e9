import { showCommand } from "../../system/text.ts";
import type { Io } from "./io.ts";

export function announceCommand(io: Io, command: string): void {
  io.stderr(`${showCommand(command)}\n`);
}
