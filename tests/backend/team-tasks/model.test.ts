// Random calls go to the store and to a model that is written from the tables in docs/teams.md.
import fc from "fast-check";
import { expect, test } from "vitest";
import { addTeamAgent, listEvents } from "../../../src/backend/agents/operations.ts";
import * as handoffs from "../../../src/backend/handoff-records/operations.ts";
import * as tasks from "../../../src/backend/team-tasks/operations.ts";
import { describeEachEngine } from "../../support/stores.ts";

const ROLES = { a: "dev", b: "dev", c: undefined };
const TASKS = 3;
const LEGAL = {
  claim: "ready",
  start: "ready planned in_progress",
  release: "in_progress blocked review",
  block: "planned ready in_progress review",
  unblock: "blocked planned",
  review: "in_progress",
  complete: "in_progress review",
  cancel: "planned ready in_progress blocked review",
  reopen: "completed cancelled",
};
const EVENT = {
  claim: "claimed",
  start: "started",
  release: "released",
  block: "blocked",
  unblock: "unblocked",
  review: "reviewed",
  complete: "completed",
  cancel: "cancelled",
  reopen: "reopened",
};

const taskId = (index) => `CTX-000${index + 1}`;
const isFree = (model, task) =>
  Object.entries(task.needs).every(
    ([on, kind]) => kind !== "strong" || /completed|cancelled/.test(model.tasks[on].status),
  );
const needs = (model, from, to) =>
  from === to || Object.keys(model.tasks[from].needs).some((on) => needs(model, Number(on), to));

/** Each changes the model and gives its events, or gives undefined for a refusal. */
const RULES = {
  move(model, { task: index, action, agent }) {
    const task = model.tasks[index];
    if (!LEGAL[action].split(" ").includes(task.status)) return undefined;
    if (action === "start" && task.status === "in_progress") return [];
    if (/claim|start|unblock/.test(action) && !isFree(model, task)) return undefined;
    if (action === "claim") task.owner = agent;
    if (/release|cancel|reopen/.test(action)) task.owner = null;
    const fixed = {
      claim: "in_progress",
      start: "in_progress",
      block: "blocked",
      review: "review",
      complete: "completed",
      cancel: "cancelled",
    };
    task.status = fixed[action] ?? (task.owner ? "in_progress" : "ready");
    return [`task.${EVENT[action]}`];
  },
  depend(model, { task, on, kind }) {
    if (kind === "none")
      return model.tasks[task].needs[on] && delete model.tasks[task].needs[on] && ["task.dependency_removed"];
    if (needs(model, on, task)) return undefined;
    model.tasks[task].needs[on] = kind;
    return ["task.dependency_added"];
  },
  offer(model, { task, target, agent, flag }) {
    model.handoffs.push({ status: "open", task, target });
    return ["handoff.created", ...((flag && RULES.move(model, { task, action: "release", agent })) || [])];
  },
  resolve(model, { handoff: index, to, agent, flag }) {
    const handoff = model.handoffs[index];
    const isTarget = handoff && [agent, ROLES[agent]].includes(handoff.target);
    if (!handoff || (to === "closed" ? handoff.status === "closed" : handoff.status !== "open" || !isTarget))
      return undefined;
    const claim = to === "accepted" && flag ? RULES.move(model, { task: handoff.task, action: "claim", agent }) : [];
    if (!claim) return undefined;
    handoff.status = to;
    return [`handoff.${to}`, ...claim];
  },
};

const CALLS = {
  move: ({ task, action, agent }) => [tasks.moveTeamTask, { task: taskId(task), action, agent, reason: "because" }],
  depend: ({ task, on, kind }) => [tasks.setTeamTaskDependency, { task: taskId(task), on: taskId(on), kind }],
  offer: ({ task, target, agent, flag }) => [
    handoffs.createHandoffRecord,
    { task: taskId(task), target, agent, releaseTask: flag },
  ],
  resolve({ handoff, to, agent, flag }) {
    const input = { handoff: `HO-${handoff + 1}`, agent };
    if (to === "accepted") return [handoffs.acceptHandoffRecord, { ...input, claimTask: flag }];
    return [to === "rejected" ? handoffs.rejectHandoffRecord : handoffs.closeHandoffRecord, input];
  },
};

const step = fc.record({
  type: fc.constantFrom("move", "move", "move", "move", "depend", "offer", "resolve", "resolve"),
  task: fc.nat(TASKS - 1),
  on: fc.nat(TASKS - 1),
  back: fc.nat(1),
  action: fc.constantFrom("claim", "claim", "complete", ...Object.keys(LEGAL)),
  kind: fc.constantFrom("strong", "strong", "informational", "none"),
  to: fc.constantFrom("accepted", "accepted", "rejected", "closed"),
  target: fc.constantFrom("a", "c", "dev", "dev"),
  agent: fc.constantFrom(...Object.keys(ROLES)),
  flag: fc.boolean(),
});

describeEachEngine("tasks and handoffs", (engine) => {
  test("follow their state machines, write one event a transition, and change nothing when they refuse", async () => {
    const { call, store } = await engine.open();
    for (const [name, role] of Object.entries(ROLES)) await call(addTeamAgent, { name, role });
    const outcomes = new Set();
    const property = fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 60 }), async (steps) => {
      for (const table of ["handoffs", "task_dependencies", "team_tasks"]) await store.query(`DELETE FROM ${table}`);
      const model = { tasks: [], handoffs: [] };
      for (let index = 0; index < TASKS; index++) {
        await call(tasks.createTeamTask, { title: "Task" });
        model.tasks.push({ status: "ready", owner: null, needs: {} });
      }
      let after = (await call(listEvents, { limit: 1 }))[0].seq;
      for (const drawn of steps) {
        const one = { ...drawn, handoff: Math.max(0, model.handoffs.length - 1 - drawn.back) };
        const expected = RULES[one.type](model, one);
        for (const task of model.tasks) {
          if (/ready|planned/.test(task.status)) task.status = isFree(model, task) ? "ready" : "planned";
        }
        const code = await call(...CALLS[one.type](one)).then(
          () => "done",
          (error) => error.code,
        );
        expect(code).toMatch(expected ? "done" : /refused|not_found/);
        outcomes.add(`${{ move: one.action, resolve: one.to }[one.type] ?? one.type} ${Boolean(expected)}`);

        const events = await call(listEvents, { after });
        after = events.at(-1)?.seq ?? after;
        expect(events.map(({ type }) => type).filter((type) => !expected || !/ready|planned/.test(type))).toEqual(
          expected ?? [],
        );
        const stored = (await call(tasks.listTeamTasks, {})).map(({ status, owner, dependencies }) => {
          const links = dependencies.map(({ display_id, kind }) => [Number(display_id.slice(4)) - 1, kind]);
          return { status, owner, needs: Object.fromEntries(links) };
        });
        expect(stored).toEqual(model.tasks);
        const statuses = (await call(handoffs.listHandoffRecords, { all: true })).map(({ status }) => status).reverse();
        expect(statuses).toEqual(model.handoffs.map(({ status }) => status));
      }
    });
    await fc.assert(property, { seed: 7, numRuns: engine.name === "sqlite" ? 10 : 4, endOnFailure: true });
    // Every transition was both made and refused. Only making a handoff is never refused.
    expect(outcomes.size).toBe(2 * (Object.keys(LEGAL).length + 4) + 1);
  });
});
