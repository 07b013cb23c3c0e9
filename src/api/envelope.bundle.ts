import * as envelope from "../backend/identity/envelope.ts";
import type * as Declared from "./envelope.d.ts";

// The annotation holds the hand-written declarations to the code.
export const { signHandoff, verifyHandoff, SvidVerificationError }: typeof Declared = envelope;
