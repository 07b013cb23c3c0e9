import { expect, test } from "vitest";
import { connectMcp } from "../support/mcp.ts";
import { mixedTask, SUMMARY } from "../support/mixed-task.ts";
import { gitProject } from "../support/scratch.ts";
import { serve } from "../support/server.ts";

test("for 25 mixed items, every surface gives the same counts and the same next step", async () => {
  const project = await mixedTask();
  const nextStep = "Verify any [~] item, then take the first pending one.";
  const mcp = await connectMcp(project);
  const json = async (...args) => (await project.run([...args, "--json"])).json;

  const texts = {
    resume: (await project.must("resume")).stdout,
    check: (await project.check()).stdout,
    status: (await project.must("status")).stdout,
    report: (await project.must("report")).stdout.replaceAll("\\", ""),
    mcp: (await mcp.raw("resume")).text,
    checkpoint: (await project.must("checkpoint")).stdout,
  };
  for (const [surface, text] of Object.entries(texts)) {
    expect(text, surface).toContain(SUMMARY);
    expect(text, surface).toContain(`Next step: ${nextStep}`);
  }

  const views = {
    resume: await json("resume"),
    check: (await project.check(["--json"])).json.tasks[0],
    status: (await json("status", "--all")).tasks[0],
    report: (await json("report")).tasks[0],
    mcp: (await mcp.call("check_state")).tasks[0],
    // The page prints this as it is, which its own tests see in a browser.
    page: (await (await serve(project)).operation("status")).body.tasks[0],
  };
  const { progress } = views.resume;
  expect(progress).toMatchObject({ total: 25, verified: 9, stale: 3, failing: 2 });
  for (const [surface, view] of Object.entries(views))
    expect(view, surface).toMatchObject({ progress, nextStep, summary: SUMMARY });

  const context = await json("context", "export");
  expect(context.completed_tasks).toHaveLength(progress.verified);
  expect(context.next_steps[0].description).toBe(nextStep);
});

test("add rewrites the next step that init wrote, and leaves one that somebody chose", async () => {
  const project = gitProject();
  await project.must("init", "--goal", "Import statements");
  expect(project.read("HANDOFF.md")).toContain("Break the goal into items");
  await project.must("add", "Reads CSV");
  expect(project.read("HANDOFF.md")).toContain("take the first pending one");
  expect(project.read("HANDOFF.md")).not.toContain("Break the goal");
  await project.must("checkpoint", "--next", "Write the parser");
  await project.must("add", "Reads dates");
  expect(project.read("HANDOFF.md")).toContain("Write the parser");
});
