import { until } from "../../support/scratch.ts";
import { createWorld, fail, writeFile } from "./harness/index.ts";
import { installInto, slowTest, trustProject } from "./set-up.ts";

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
    const tmux = (...args) => world.exec("tmux", ["-L", "host", ...args]);
    const shown = (text) => until(async () => (await tmux("capture-pane", "-p")).stdout.includes(text), text, 120_000);
    await tmux("new-session", "-d", "-x", "320", "-y", "60", `${start} Work`);
    if (host === "claude" || host === "codex") {
      await shown("429");
      await until(() => world.exists(".handoff/local/sessions"), "the hook");
      await tmux("send-keys", "-l", "Try again");
      await shown("Try again");
      await tmux("send-keys", "Enter");
    }
    await shown(`--from ${host}`);
  },
);
