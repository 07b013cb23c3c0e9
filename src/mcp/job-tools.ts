import { registerAgent } from "../backend/a2a/agents.ts";
import { checkStateFiles, resume } from "../backend/bridge/operations.ts";
import { listAgents } from "../backend/jobs/list-agents.ts";
import { cancelTask, checkStatus, getResult, handoffTask } from "../backend/jobs/operations.ts";
import { type Tool, textResult } from "./tool.ts";

export const JOB_TOOLS: Tool[] = [
  { operation: handoffTask, unlisted: ["shareState", "origin", "requestKey"], listedAsText: ["item", "check"] },
  { operation: checkStatus },
  { operation: getResult },
  { operation: cancelTask },
  { operation: listAgents },
  { operation: registerAgent },
  {
    operation: resume,
    unlisted: ["budget"],
    handle: async ({ call, input }) => textResult((await call(resume, input)).text),
  },
  { operation: checkStateFiles, unlisted: ["fresh"] },
];
