import * as z from "zod";
import { HEADLESS_HOSTS, RIGHTS } from "../../hosts/launch/types.ts";
import { isSpiffeId, SPIFFE_ID_ADVICE } from "../identity/spiffe-id.ts";

/** Node's timers hold no more. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
const command = z.string().trim().min(1).max(10_000);

// Every description here is in the MCP tool list, which every session pays for.
export const jobInput = z.strictObject({
  prompt: z.string().max(1_000_000),
  agent: z.enum(HEADLESS_HOSTS).optional(),
  agentUrl: z.string().optional().describe("A2A agent, instead of agent"),
  workingDirectory: z.string().optional(),
  model: z.string().optional(),
  timeoutMs: z.int().min(1).max(LONGEST_TIMEOUT_MS).default(300_000),
  spawnMode: z.enum(["headless", "tmux"]).optional(),
  pool: z.boolean().optional(),
  requiredCapabilities: z.array(z.string()).optional(),
  contextPayload: z.string().optional(),
  senderSpiffeId: z.string().refine(isSpiffeId, SPIFFE_ID_ADVICE).optional(),
  dodCriteria: z
    .array(
      z.object({
        id: z.string(),
        description: z.string(),
        required: z.boolean().default(true),
        command: command.optional(),
      }),
    )
    .max(100)
    .optional(),
  item: z
    .union([z.string(), z.int()])
    .optional()
    .describe("TASK_STATE.md item, by number or words. [x] only if check passes"),
  task: z.string().optional().describe("Named task"),
  check: z
    .union([command, z.array(command).max(100)])
    .optional()
    .describe("Shell command run afterwards; must pass"),
  attempts: z.int().min(1).max(20).optional().describe("Turns to make checks pass"),
  worktree: z.boolean().optional().describe("Isolate; then `agent-handoff job apply`"),
  rights: z.enum(RIGHTS).optional().describe("Default edit; shell lets it run tests"),
  shareState: z.boolean().optional().describe("False keeps the state files out of the prompt"),
  role: z.string().max(100).optional(),
  origin: z.string().max(200).optional().describe("The id of whatever started it"),
  requestKey: z.string().max(500).optional().describe("Sending the same key again gives the same job"),
});

export type JobInput = z.input<typeof jobInput>;
export type CheckedJobInput = z.output<typeof jobInput>;
