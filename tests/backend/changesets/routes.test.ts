import { expect, test } from "vitest";
import { gitProject } from "../../support/scratch.ts";
import { serve } from "../../support/server.ts";
import { describeEachEngine } from "../../support/stores.ts";
import { FILES, ID, submitted } from "./change-set.ts";

const ONE = `/change-sets/${ID}`;

async function routesOf(project, env) {
  const server = await serve(project, { env });
  const request = (method, path, body) => server.request(method, `/api${path}`, body);
  const get = async (path) => (await request("GET", path)).body;
  const move = (trigger) => request("PATCH", `${ONE}/status`, { trigger });
  return { request, get, move };
}

/** A ChangeSet that has been walked to `reviewing`. */
async function inReview(env) {
  const project = gitProject(FILES);
  const { request, get, move } = await routesOf(project, env);
  const created = await request("POST", "/change-sets/quick-create", { title: "Limits", description: "Of requests" });
  expect(created).toMatchObject({ status: 201, body: { id: ID, task_id: "TSK_000001", merged_at: null } });
  const work = project.at(created.body.worktree_path).write({ "limit.txt": "100\n" }).commit();
  for (const trigger of ["plan_accepted", "assign_implementer", "submit_for_review"]) await move(trigger);
  return { project, work, request, get, move };
}

describeEachEngine("the REST routes", (engine) => {
  test("comments and reported checks hold back an approval, and two merges at once make one commit", async () => {
    const { project, request, get, move } = await inReview({ AGENT_HANDOFF_DB: await engine.newAddress() });
    expect(await move("merge")).toMatchObject({ status: 422, body: { error: expect.stringContaining("reviewing") } });
    expect((await request("PATCH", `${ONE}/status`, { status: "approved" })).status).toBe(400);
    expect((await request("GET", "/change-sets/chg_000404")).status).toBe(404);

    const comment = { body: "No", severity: "blocking", filePath: "limit.txt", lineNumber: 1 };
    const added = await request("POST", `${ONE}/comments`, comment);
    expect(added).toMatchObject({ status: 201, body: { id: "cmt_000001", line_number: 1, resolved: 0 } });
    expect([await get(`${ONE}/comments`), await get(`${ONE}/review-comments`)]).toEqual([[added.body], [added.body]]);
    expect((await request("PATCH", `${ONE}/comments/cmt_000001/resolve`)).body.resolved).toBe(1);
    await request("POST", `${ONE}/check-runs`, { name: "ci", status: "failed" });
    expect(await move("approve")).toMatchObject({ status: 409, body: { error: expect.stringContaining("ci failed") } });
    await request("POST", `${ONE}/check-runs`, { name: "ci", status: "passed" });
    expect((await get(`${ONE}/check-runs`)).map(({ status }) => status)).toEqual(["passed", "passed", "passed"]);
    expect(await move("approve")).toMatchObject({ status: 200, body: { status: "approved" } });

    expect((await request("GET", `${ONE}/pr-body`)).text).toMatch(/^Of requests\n\n## Verified\n\nNothing/);
    const url = "https://github.com/acme/app/pull/3";
    expect((await request("PATCH", `${ONE}/github-pr-url`, { url })).body.github_pr_url).toBe(url);
    expect((await Promise.all([move("merge"), move("merge")])).map(({ status }) => status).sort()).toEqual([200, 422]);
    expect(project.git("rev-list", "--count", "--merges", "main")).toBe("1");
    expect(project.git("ls-files", "*SPEC.md")).toMatch(/^\.handoff\/archive\//);
    expect((await get(`${ONE}/diff`)).diff).toContain("-none\n+100\n");
    const moves = (await get(`/operations/list_events?subject=${ID}`)).filter(({ data }) => data.from !== data.to);
    expect(moves.map(({ data }) => data.to).join()).toBe("planned,implementing,reviewing,approved,merged");

    const issue = { title: "Next", githubIssueUrl: "https://github.com/acme/app/issues/4", specContent: "Do it" };
    expect((await request("POST", "/change-sets/from-github-issue", issue)).body.spec_content).toBe("Do it");
    expect((await get("/change-sets")).map(({ id }) => id)).toEqual(["chg_000002", ID]);
    expect(await get("/change-sets?status=merged")).toMatchObject([{ id: ID }]);
  });

  test("with the human gate on, a request waits, is void if the branch moves, and a fourth refusal escalates", async () => {
    const { work, request, get, move } = await inReview({
      LOCALSDLC_HITL_ENABLED: "true",
      AGENT_HANDOFF_DB: await engine.newAddress(),
    });
    const decide = ({ body }, verb, more) => request("POST", `/approvals/${body.approvalId}/${verb}`, more);
    const first = await move("approve");
    expect(first).toMatchObject({ status: 202, body: { status: "awaiting_human_approval" } });
    expect((await move("approve")).status).toBe(409);
    work.commit();
    expect((await decide(first, "approve")).status).toBe(409);

    const rejected = await decide(await move("approve"), "reject", { reason: "Not yet", decided_by: "lead" });
    expect(rejected.body).toMatchObject({ decision: "rejected", newStatus: "changes_requested" });
    expect(await get(`/approvals/by-changeset/${ID}`)).toMatchObject([
      { trigger: "approve", original_status: "reviewing", decided_by: "lead", reason: "Not yet" },
      { decision: "void" },
    ]);
    for (const status of ["changes_requested", "changes_requested", "escalated"]) {
      for (const trigger of ["pick_up_revision", "submit_for_review"]) await move(trigger);
      expect((await move("request_changes")).body.status).toBe(status);
    }
    expect((await move("abandon")).body.status).toBe("abandoned");
  });
});

test("a granted request approves, and a refused merge abandons", async () => {
  const { project } = await submitted();
  const { request, move } = await routesOf(project, { LOCALSDLC_HITL_ENABLED: "true" });
  const { approvalId } = (await move("approve")).body;
  const granted = await request("POST", `/approvals/${approvalId}/approve`, {});
  expect(granted.body).toEqual({ approvalId, decision: "approved", newStatus: "approved" });
  const refusal = await request("POST", `/approvals/${(await move("merge")).body.approvalId}/reject`, {
    reason: "No",
  });
  expect([refusal.body.newStatus, project.read("limit.txt")]).toEqual(["abandoned", "none\n"]);
});
