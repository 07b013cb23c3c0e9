import { showCommand } from "../../system/text.ts";
import type { Io } from "./io.ts";

export const UNCONFINED_OPTION = {
  unconfined: { help: "Make the extra runs in a plain copy, from which they can reach real services" },
} as const;

export function announceCommand(io: Io, command: string): void {
  io.stderr(`${showCommand(command)}\n`);
}

export function announceTrial(io: Io, purpose: string): void {
  io.stderr(`Running it again on the side, ${purpose}.\n`);
}
