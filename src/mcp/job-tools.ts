import type { Tool } from "./tool.ts";

export const JOB_TOOLS: Tool[] = [];
