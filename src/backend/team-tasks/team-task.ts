// A unit of ownership. What has been done within it stays in the state files that it may be linked to.
import * as z from "zod";

export const TASK_PREFIX = "CTX";
export const TEAM_TASK_STATUSES = [
  "planned",
  "ready",
  "in_progress",
  "blocked",
  "review",
  "completed",
  "cancelled",
] as const;
const PRIORITIES = ["low", "normal", "high", "urgent"] as const;
export const PRIORITY_ALIASES = { backlog: "low", medium: "normal", critical: "urgent" } as const;
export const PRIORITY_SPELLINGS = [...PRIORITIES, "backlog", "medium", "critical"] as const;
export const DEPENDENCY_KINDS = ["strong", "informational"] as const;

const status = z.enum(TEAM_TASK_STATUSES);
const optionalText = z.string().nullable();

export const teamTaskView = z.object({
  id: z.string(),
  display_id: z.string(),
  title: z.string(),
  description: optionalText,
  status,
  priority: z.enum(PRIORITIES),
  owner_agent_id: optionalText,
  /** The owner's name. */
  owner: optionalText,
  /** The name of its set of state files. */
  state_files: optionalText,
  /** Why it is blocked or cancelled. */
  reason: optionalText,
  dependencies: z.array(z.object({ display_id: z.string(), kind: z.enum(DEPENDENCY_KINDS), status })),
  created_at: z.string(),
  updated_at: z.string(),
  started_at: optionalText,
  completed_at: optionalText,
});

export type TeamTask = z.output<typeof teamTaskView>;
export type TeamTaskStatus = TeamTask["status"];
export type Dependency = TeamTask["dependencies"][number];

/** The display ids of what it still waits for. A cancelled prerequisite counts as met. */
export function unmetDependencies({ dependencies }: TeamTask): string[] {
  return dependencies
    .filter(({ kind, status }) => kind === "strong" && status !== "completed" && status !== "cancelled")
    .map(({ display_id }) => display_id);
}

/** The status of a team task that nobody works on. */
export function idleStatus(task: TeamTask): "planned" | "ready" {
  return unmetDependencies(task).length > 0 ? "planned" : "ready";
}
