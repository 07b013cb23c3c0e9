import { expect, test } from "vitest";
import { addTeamAgent, listEvents } from "../../../src/backend/agents/operations.ts";
import { acceptHandoffRecord, createHandoffRecord } from "../../../src/backend/handoff-records/operations.ts";
import { answerQuestion, ask, getQuestion, listQuestions } from "../../../src/backend/questions/operations.ts";
import { createTeamTask, setTeamTaskDependency } from "../../../src/backend/team-tasks/operations.ts";
import { describeEachEngine, testBackend } from "../../support/stores.ts";
import { APPROACH } from "../../support/teams.ts";

const outcomesOf = async (calls) =>
  (await Promise.allSettled(calls)).map(({ reason }) => reason?.code ?? "done").sort();

describeEachEngine("two connections at once", (engine) => {
  test("get different ids, cannot close a cycle between them, and cannot both accept", async () => {
    const first = await engine.open();
    const both = [first, await testBackend(first.caller)];
    const made = await Promise.all(both.map(({ call }) => call(createTeamTask, { title: "Task" })));
    expect(made.map(({ display_id }) => display_id).sort()).toEqual(["CTX-0001", "CTX-0002"]);
    const links = both.map(({ call }, at) =>
      call(setTeamTaskDependency, { task: made[at].id, on: made[1 - at].id, kind: "informational" }),
    );
    expect(await outcomesOf(links)).toEqual(["done", "refused"]);

    for (const name of ["a0", "a1"]) await first.call(addTeamAgent, { name, role: "dev" });
    await first.call(createHandoffRecord, { task: "CTX-0001", target: "dev", agent: "a0" });
    const accepts = both.map(({ call }, at) =>
      call(acceptHandoffRecord, { handoff: "HO-0001", agent: `a${at}`, claimTask: true }),
    );
    expect(await outcomesOf(accepts)).toEqual(["done", "refused"]);
  });

  test("cannot both answer a question, and the stored answer is the winner's", async () => {
    const first = await engine.open();
    const both = [first, await testBackend(first.caller)];
    const { id } = await first.call(ask, { questions: [APPROACH] });
    expect(await first.call(listQuestions, {})).toMatchObject([{ id }]);
    const answers = both.map(({ call }, at) => call(answerQuestion, { id, answers: [{ text: `from ${at}` }] }));
    expect(await outcomesOf(answers)).toEqual(["done", "refused"]);
    expect((await first.call(getQuestion, { id })).answers).toEqual((await Promise.any(answers)).answers);
    expect(await first.call(listEvents, { type: "question.answered" })).toHaveLength(1);
  });
});
