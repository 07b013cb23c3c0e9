import { listWorkers, pullJob, registerWorker, submitResult, workerHeartbeat } from "../backend/pool/operations.ts";
import type { Tool } from "./tool.ts";

export const POOL_TOOLS: Tool[] = [
  { operation: registerWorker },
  { operation: pullJob, unlisted: ["resume"] },
  { operation: submitResult, unlisted: ["attempt", "patchBase64", "exitCode", "timedOut", "notes", "usage"] },
  { operation: workerHeartbeat },
  { operation: listWorkers },
];
