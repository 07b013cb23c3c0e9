import * as z from "zod";
import { actingField, allAgents, changeTeam, insertNumbered, knownActor, requireActor } from "../agents/agents.ts";
import { defineOperation } from "../operations/operation.ts";
import { getTeamTask, noteField } from "../team-tasks/operations.ts";
import { currentTeamTask, readTeamTask } from "../team-tasks/table.ts";
import { applyMove, MOVES } from "../team-tasks/transitions.ts";
import { arrivalView, arrive, captureState } from "./carry.ts";
import { carriedSchema, fullHandoffView, type HandoffStatus, handoffView } from "./record.ts";
import { reaches, routeTo } from "./routing.ts";
import { readHandoff, selectHandoffs } from "./table.ts";
import { close, decide } from "./transitions.ts";

const STATUS_ALIASES: Record<string, HandoffStatus> = { pending: "open", declined: "rejected" };
const statusSpelling = z.enum(["pending", "open", "accepted", "declined", "rejected", "closed"]);

const one = { handoff: z.string(), agent: actingField };

export const createHandoffRecord = defineOperation({
  name: "create_handoff",
  description: "Offer a team task to an agent or a role, with the state of the work.",
  input: z.strictObject({
    target: z.string(),
    task: z.string().optional(),
    summary: noteField.optional(),
    releaseTask: z.boolean().optional(),
    force: z.boolean().optional(),
    stateFiles: z.string().optional(),
    /** From a sender whose working tree is not this process's. */
    carried: carriedSchema.optional(),
    agent: actingField,
  }),
  output: handoffView.extend({ task_owner: z.string().nullable() }),
  async run(context, input) {
    const store = await context.store();
    const route = routeTo(await allAgents(store), input.target);
    const found = await currentTeamTask(store, context, await knownActor(store, context, input.agent), input.task);
    const carried = input.carried ?? (await captureState(context, input.stateFiles ?? found.state_files, input.force));
    return changeTeam(context, async (transaction) => {
      const actor = await requireActor(transaction, context, input.agent);
      const id = await insertNumbered(transaction, "handoffs", {
        task_id: found.id,
        source_agent_id: actor.id,
        ...route,
        summary: input.summary,
        carried: JSON.stringify(carried),
        status: "open",
      });
      const handoff = await readHandoff(transaction, id);
      const forced = carried.state?.errors.length ? true : undefined;
      const data = { task: handoff.task, target: handoff.target, forced };
      await transaction.record({ type: "handoff.created", subject: handoff.display_id, actor: actor.name, data });
      const task = await readTeamTask(transaction, found.id);
      if (!input.releaseTask || !MOVES.release.from.includes(task.status))
        return { ...handoff, task_owner: task.owner };
      await applyMove(transaction, task, { action: "release", actor });
      return { ...handoff, task_owner: null };
    });
  },
  async remotely(client, input) {
    const { id, state_files } = await client.call(getTeamTask, { task: input.task, agent: input.agent });
    const carried = await captureState(client, input.stateFiles ?? state_files, input.force);
    return client.send({ ...input, task: id, carried });
  },
});

export const listHandoffRecords = defineOperation({
  name: "list_handoffs",
  description: "Handoff records, newest first; by default the pending ones.",
  readOnly: true,
  input: z.strictObject({
    status: z.string().toLowerCase().pipe(statusSpelling).optional(),
    all: z.boolean().optional(),
    forAgent: z.string().optional(),
  }),
  output: z.array(handoffView),
  async run(context, { status = "open", all, forAgent }) {
    const wanted = STATUS_ALIASES[status] ?? status;
    const store = await context.store();
    const handoffs = await (all ? selectHandoffs(store, "1 = 1") : selectHandoffs(store, "h.status = $1", [wanted]));
    if (forAgent === undefined) return handoffs;
    const agents = await allAgents(store);
    const route = routeTo(agents, forAgent);
    const readers = agents.filter((agent) => reaches(route, agent));
    return handoffs.filter((handoff) => readers.some((agent) => reaches(handoff, agent)));
  },
});

export const getHandoffRecord = defineOperation({
  name: "get_handoff",
  description: "One handoff record, with the state that it carries.",
  readOnly: true,
  input: z.strictObject({ handoff: z.string() }),
  output: fullHandoffView,
  run: async (context, { handoff }) => readHandoff(await context.store(), handoff),
});

export const acceptHandoffRecord = defineOperation({
  name: "accept_handoff",
  description: "Accept a handoff record, as its target. With claimTask, both happen or neither.",
  input: z.strictObject({ ...one, claimTask: z.boolean().optional() }),
  output: fullHandoffView.extend(arrivalView.shape),
  async run(context, input) {
    const record = await changeTeam(context, async (transaction) => {
      const actor = await requireActor(transaction, context, input.agent);
      const record = await decide(transaction, input.handoff, { to: "accepted", actor });
      if (input.claimTask)
        await applyMove(transaction, await readTeamTask(transaction, record.task_id), { action: "claim", actor });
      return record;
    });
    return { ...record, ...(await arrive(context.cwd, record.carried)) };
  },
  async remotely({ cwd, send }, input) {
    const record = await send(input);
    return { ...record, brief: undefined, ...(await arrive(cwd, record.carried)) };
  },
});

export const rejectHandoffRecord = defineOperation({
  name: "reject_handoff",
  description: "Decline a handoff record, as its target.",
  input: z.strictObject({ ...one, reason: noteField.optional() }),
  output: handoffView,
  run: (context, { handoff, agent, reason }) =>
    changeTeam(context, async (transaction) =>
      decide(transaction, handoff, { to: "rejected", actor: await requireActor(transaction, context, agent), reason }),
    ),
});

export const closeHandoffRecord = defineOperation({
  name: "close_handoff",
  description: "Close a handoff record that is no longer relevant.",
  input: z.strictObject(one),
  output: handoffView,
  run: (context, { handoff, agent }) =>
    changeTeam(context, async (transaction) =>
      close(transaction, handoff, await knownActor(transaction, context, agent)),
    ),
});
