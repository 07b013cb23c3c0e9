import { JOB_TOOLS } from "./job-tools.ts";
import { PEOPLE_TOOLS } from "./people-tools.ts";
import { POOL_TOOLS } from "./pool-tools.ts";
import { TEAM_TOOLS } from "./team-tools.ts";
import type { Tool } from "./tool.ts";

/** A test holds the whole list to 10 KB. */
export const TOOLS: Tool[] = [...JOB_TOOLS, ...POOL_TOOLS, ...PEOPLE_TOOLS, ...TEAM_TOOLS];
