import { BRIDGE_OPERATIONS } from "../bridge/operations.ts";
import { JOB_OPERATIONS } from "../jobs/operations.ts";
import { POOL_OPERATIONS } from "../pool/operations.ts";
import type { Operation } from "./operation.ts";

/** Every operation, for the surface that offers them all. Commands and MCP tools import just their own. */
export const OPERATIONS: Operation[] = [...JOB_OPERATIONS, ...BRIDGE_OPERATIONS, ...POOL_OPERATIONS];
