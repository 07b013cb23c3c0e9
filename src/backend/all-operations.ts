import * as a2aAgents from "./a2a/agents.ts";
import * as a2aListAgents from "./a2a/list-agents.ts";
import * as agents from "./agents/operations.ts";
import * as bridge from "./bridge/operations.ts";
import * as changesetsCarry from "./changesets/carry.ts";
import * as changesetsComments from "./changesets/comments.ts";
import * as changesetsExport from "./changesets/export.ts";
import * as changesetsMoveOperations from "./changesets/move-operations.ts";
import * as changesets from "./changesets/operations.ts";
import * as delegation from "./delegation/operations.ts";
import * as handoffRecords from "./handoff-records/operations.ts";
import * as jobsApply from "./jobs/apply.ts";
import * as jobs from "./jobs/operations.ts";
import * as jobsReopen from "./jobs/reopen.ts";
import type { Operation } from "./operations/operation.ts";
import * as pool from "./pool/operations.ts";
import * as prune from "./prune/operations.ts";
import * as questions from "./questions/operations.ts";
import * as run from "./run/operations.ts";
import * as status from "./status/operations.ts";
import * as overview from "./status/overview.ts";
import * as teamTasks from "./team-tasks/operations.ts";
import * as workflows from "./workflows/operations.ts";

const MODULES: object[] = [
  a2aAgents,
  a2aListAgents,
  agents,
  bridge,
  changesetsCarry,
  changesetsComments,
  changesetsExport,
  changesetsMoveOperations,
  changesets,
  delegation,
  handoffRecords,
  jobsApply,
  jobs,
  jobsReopen,
  pool,
  prune,
  questions,
  run,
  status,
  overview,
  teamTasks,
  workflows,
];

/** Every operation, for the surface that offers them all. Commands and MCP tools import just their own. */
export const OPERATIONS = MODULES.flatMap(Object.values).filter((value): value is Operation => value.run !== undefined);
