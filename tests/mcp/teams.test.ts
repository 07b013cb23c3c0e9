import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, test } from "vitest";
import { PEOPLE_TOOLS } from "../../src/mcp/people-tools.ts";
import { TEAM_TOOLS } from "../../src/mcp/team-tools.ts";
import { jobProject } from "../support/jobs.ts";
import { connectMcp } from "../support/mcp.ts";
import { gitProject } from "../support/scratch.ts";
import { APPROACH, TESTS } from "../support/teams.ts";

const questions = [APPROACH, TESTS];

test("the team tools hand a task over and delegate, within 3.5 KB of the list, and none of them answers", async () => {
  const { project, wait } = jobProject();
  await project.must("init", "--goal", "Limit logins");
  const { client, call, raw } = await connectMcp(project);
  const ours = [...TEAM_TOOLS, ...PEOPLE_TOOLS].map(({ operation }) => operation.name);
  const { tools } = await client.listTools();
  expect(Buffer.byteLength(JSON.stringify(tools.filter(({ name }) => ours.includes(name))))).toBeLessThanOrEqual(3500);
  expect(tools.filter(({ name }) => /answer/.test(name))).toMatchObject([
    { name: "get_answer", annotations: { readOnlyHint: true } },
  ]);

  for (const name of ["a", "b"]) await call("team", { action: "register", name });
  await call("team_task", { action: "create", title: "Limiter" });
  await call("team_task", { action: "claim", task: "CTX-0001", agent: "a" });
  await call("team_handoff", { action: "create", target: "b", agent: "a", releaseTask: true });
  expect(await call("team_handoff", { action: "list", forAgent: "b", agent: "b" })).toMatchObject([
    { display_id: "HO-0001" },
  ]);
  const accept = { action: "accept", handoff: "HO-0001", agent: "b", claimTask: true };
  expect(await call("team_handoff", accept)).toMatchObject({
    status: "accepted",
    brief: expect.stringContaining("Limit logins"),
  });
  expect(await raw("team_handoff", accept)).toEqual({
    isError: true,
    text: expect.stringMatching(/^refused: .*already accepted by b/),
  });
  expect(await call("team_task", { action: "complete", agent: "b" })).toMatchObject({ status: "completed" });
  expect(await call("team", { action: "events", subject: "HO-0001" })).toHaveLength(2);
  expect((await raw("team_task", { action: "toString" })).text).toMatch(/^invalid_input: .*action/);

  const { id, next } = await call("ask", { questions });
  expect(next).toContain(`agent-handoff answer ${id}`);
  expect((await raw("ask", { questions, answers: [] })).isError).toBe(true);
  const waiting = call("get_answer", { id, waitMs: 50_000 });
  await project.must("answer", id, "--pick", "Token bucket", "--pick", "Unit");
  expect(await waiting).toMatchObject({ status: "consumed", message: expect.stringContaining("Answer: Token bucket") });

  const { task_id } = await call("delegate", { target: "claude", input: { summary: "Build it" } });
  expect(await wait(task_id)).toMatchObject({ status: "completed" });
});

test.each([1, 2])("client %i shows the question as a form, and a dismissed or bad one stays open", async (version) => {
  const project = gitProject();
  await project.must("init", "--goal", "Limit logins");
  const { client, call } = await connectMcp(project, version, { capabilities: { elicitation: { form: {} } } });
  const forms = [];
  const replies = [
    { action: "accept", content: { other1: "GCRA", choice2: ["Unit", "Slow, end to end"] } },
    { action: "cancel" },
    { action: "accept", content: { choice1: "Token bucket" } },
  ];
  client.setRequestHandler(
    version === 1 ? ElicitRequestSchema : "elicitation/create",
    ({ params }) => replies[forms.push(params) - 1],
  );

  expect(await call("ask", { questions, summary: "Rate limits" })).toMatchObject({
    status: "consumed",
    decision: "D-001",
    message: expect.stringMatching(/own words: GCRA\n.*\n.*Unit\n.*Slow, end to end$/),
  });
  expect(forms[0].message).toBe("Rate limits");
  expect(forms[0].requestedSchema.properties.choice1.oneOf[0]).toEqual({
    const: "Token bucket",
    title: "Token bucket: About Token bucket",
  });
  expect(await call("ask", { questions })).toMatchObject({ status: "open" });
  expect(await call("ask", { questions })).toMatchObject({
    status: "open",
    problem: expect.stringContaining("Question 2"),
  });
  expect((await project.must("questions", "--all", "--json")).json.map(({ status }) => status)).toEqual([
    "consumed",
    "open",
    "open",
  ]);
});
