import { listAgents } from "../backend/jobs/list-agents.ts";
import { cancelTask, checkStatus, getResult, handoffTask } from "../backend/jobs/operations.ts";
import type { Tool } from "./tool.ts";

export const JOB_TOOLS: Tool[] = [
  { operation: handoffTask, unlisted: ["shareState", "origin", "requestKey"] },
  { operation: checkStatus },
  { operation: getResult },
  { operation: cancelTask },
  { operation: listAgents },
];
