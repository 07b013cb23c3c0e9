import { showCommand } from "../../system/text.ts";
import type { Io } from "./io.ts";

export function announceCommand(io: Io, command: string): void {
  io.stderr(`${showCommand(command)}\n`);
}

export function announceTrial(io: Io, purpose: string): void {
  io.stderr(`Running it again in a scratch copy, ${purpose}.\n`);
}
