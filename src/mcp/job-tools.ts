import { registerAgent } from "../backend/a2a/agents.ts";
import { listAgents } from "../backend/a2a/list-agents.ts";
import { checkStatus, getResult, sendJob, stopJob } from "../backend/jobs/operations.ts";
import { checkStateFiles, resume } from "../backend/status/operations.ts";
import { type Tool, textResult } from "./tool.ts";

export const JOB_TOOLS: Tool[] = [
  { operation: sendJob, unlisted: ["shareState", "origin", "requestKey"], listedAsText: ["item", "check"] },
  { operation: checkStatus },
  { operation: getResult },
  { operation: stopJob },
  { operation: listAgents },
  { operation: registerAgent },
  {
    operation: resume,
    unlisted: ["budget"],
    handle: async ({ call, input }) => textResult((await call(resume, input)).text),
  },
  { operation: checkStateFiles, unlisted: ["fresh"] },
];
