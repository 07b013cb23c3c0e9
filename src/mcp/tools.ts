import { listAgents, registerAgent } from "../backend/a2a/agents.ts";
import { checkStatus, getResult, sendJob, stopJob } from "../backend/jobs/operations.ts";
import { listWorkers, pullJob, registerWorker, submitResult, workerHeartbeat } from "../backend/pool/operations.ts";
import { checkStateFiles, resume } from "../backend/status/operations.ts";
import { PEOPLE_TOOLS } from "./people-tools.ts";
import { TEAM_TOOLS } from "./team-tools.ts";
import { type Tool, textResult } from "./tool.ts";

/** A test holds the whole list to 10 KB. */
export const TOOLS: Tool[] = [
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
  { operation: registerWorker },
  { operation: pullJob, unlisted: ["resume"] },
  {
    operation: submitResult,
    unlisted: ["attempt", "patchBase64", "exitCode", "timedOut", "outage", "transcript", "notes", "usage", "question"],
  },
  { operation: workerHeartbeat },
  { operation: listWorkers },
  ...PEOPLE_TOOLS,
  ...TEAM_TOOLS,
];
