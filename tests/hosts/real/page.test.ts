import { once } from "node:events";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { isSkipped, panel, shows, useBrowser } from "../../http/browser.ts";
import { until } from "../../support/scratch.ts";
import { APPROACH, payloadOf } from "../../support/teams.ts";
import { createWorld, REPOSITORY, say, shell } from "./harness/index.ts";

describe.skipIf(isSkipped)("the page", () => {
  const open = useBrowser();

  test.each([
    ["claude", 360],
    ["codex", 1200],
  ])("an answer resumes %s in its session, at %i px, and the run takes the work in", async (host, width) => {
    const world = await createWorld({ hosts: [host] });
    world.write("question.json", payloadOf(APPROACH));
    await world.cli(["init", "--goal", "Limit logins"]);
    await world.cli(["add", "Logins are limited", "--verify", "test -f limit.txt"]);
    world.model.script(host, [
      shell("agent-handoff ask Limits < question.json"),
      say("Handed off, in the first turn."),
      shell("touch limit.txt"),
      say("Built the limiter."),
    ]);
    const server = world.spawn("node", [`${REPOSITORY}/bin/agent-handoff-server.cjs`, "--port", "0"]);
    let said = "";
    server.stderr.on("data", (chunk) => {
      said += chunk;
    });
    const [url] = /http\S+/.exec(String(await once(server.stdout, "data")));
    const token = readFileSync(await until(() => /^Token: in (.+)\n/m.exec(said)?.[1]), "utf8").trim();
    const running = world.cli(["run", "--agent", host, "--rights", "shell"]);

    const page = await open({ url, pageUrl: `${url}/#token=${token}` }, { width });
    await page.getByLabel("Sliding window").check();
    await page.getByRole("button", { name: "Send answer" }).click();
    await shows(panel(page, "Needs you"), "Nobody is waiting");
    await shows(panel(page, "Task"), "1 of 1 verified");
    await shows(panel(page, "Task"), `Item 1, ${host}: Built the limiter.`);
    expect((await running).exitCode).toBe(0);
    const resumed = world.model.requests(host)[2];
    expect(resumed.latest).toContain("Answer: Sliding window");
    expect(resumed.text).toContain("Handed off, in the first turn.");
  });
});
