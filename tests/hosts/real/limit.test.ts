import { until } from "../../support/scratch.ts";
import { createWorld, fail, writeFile } from "./harness/index.ts";
import { enterLine, installInto, shows, slowTest, tmux, trustProject } from "./set-up.ts";

/** Gemini CLI has no event for a failure. */
const STARTS = {
  claude: "claude --permission-mode acceptEdits",
  codex: "codex -s workspace-write",
  copilot: "copilot --allow-all-tools -i",
  opencode: "opencode --prompt",
  pi: "pi",
};

slowTest.each(Object.entries(STARTS))(
  "after a limit, %s shows the command that goes on elsewhere",
  async (host, start) => {
    const world = await createWorld({ hosts: [host] });
    for (const program of ["droid", "agent-handoff"]) world.addProgram(program, ["true"]);
    trustProject(world);
    await installInto(world, "--no-mcp");
    world.model.script(host, [writeFile("totals.js", "1;\n"), fail(429, "Rate limit reached")]);
    const shown = (text) => until(() => shows(world, text), text, 120_000);
    await tmux(world, "new-session", "-d", "-x", "320", "-y", "60", `${start} Work`);
    if (host === "claude" || host === "codex") {
      await shown("429");
      await until(() => world.exists(".handoff/local/sessions"), "the hook");
      await enterLine(world, "Try again", `--from ${host}`);
    }
    await shown(`--from ${host}`);
  },
);
