import type { Adapter } from "./adapter.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import { pi } from "./pi.ts";
import type { HeadlessHost } from "./types.ts";

export const ADAPTERS: Record<HeadlessHost, Adapter> = { claude, codex, gemini, copilot, opencode, pi };
