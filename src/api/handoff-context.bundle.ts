import * as format from "../backend/bridge/handoff-context.ts";
import type * as Declared from "./handoff-context.d.ts";

// The annotation holds the hand-written declarations to the code.
export const { createHandoffContext, deserializeContext, serializeContext }: typeof Declared = format;
