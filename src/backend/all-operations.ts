import { A2A_OPERATIONS } from "./a2a/agents.ts";
import { listAgents } from "./a2a/list-agents.ts";
import { AGENT_OPERATIONS } from "./agents/operations.ts";
import { BRIDGE_OPERATIONS } from "./bridge/operations.ts";
import { CHANGESET_OPERATIONS } from "./changesets/operations.ts";
import { delegate } from "./delegation/operations.ts";
import { HANDOFF_OPERATIONS } from "./handoff-records/operations.ts";
import { JOB_OPERATIONS } from "./jobs/operations.ts";
import type { Operation } from "./operations/operation.ts";
import { POOL_OPERATIONS } from "./pool/operations.ts";
import { QUESTION_OPERATIONS } from "./questions/operations.ts";
import { STATUS_OPERATIONS } from "./status/operations.ts";
import { TEAM_TASK_OPERATIONS } from "./team-tasks/operations.ts";
import { WORKFLOW_OPERATIONS } from "./workflows/operations.ts";

/** Every operation, for the surface that offers them all. Commands and MCP tools import just their own. */
export const OPERATIONS: Operation[] = [
  ...JOB_OPERATIONS,
  listAgents,
  ...STATUS_OPERATIONS,
  ...BRIDGE_OPERATIONS,
  ...POOL_OPERATIONS,
  ...A2A_OPERATIONS,
  ...AGENT_OPERATIONS,
  ...TEAM_TASK_OPERATIONS,
  ...HANDOFF_OPERATIONS,
  ...QUESTION_OPERATIONS,
  delegate,
  ...CHANGESET_OPERATIONS,
  ...WORKFLOW_OPERATIONS,
];
