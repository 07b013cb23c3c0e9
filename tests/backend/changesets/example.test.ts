import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shellJoin } from "../../../src/system/text.ts";
import { gitProject, plainProject, repositoryRoot } from "../../support/scratch.ts";
import { serve } from "../../support/server.ts";
import { BRANCH, CHECK, doWork, FILES, ID } from "./change-set.ts";
import { mockGitHub } from "./github-mock.ts";

test.each(["locally", "through --url"])(
  "a ChangeSet goes from new to a real merge and a pull request, %s",
  async (how) => {
    const project = gitProject(FILES);
    const github = await mockGitHub(project);
    const server = how === "locally" ? undefined : await serve(project, { token: "secret" });
    const client = server ? plainProject() : project;
    const cli = (...args) => client.must(...args, ...(server ? ["--url", server.url, "--token", "secret"] : []));

    expect((await cli("new", "add rate limiting")).stdout).toBe(`${ID}\n`);
    expect((await cli("list")).stdout).toMatch(/chg_000001 +draft +feat\/tsk-000001 +add rate limiting/);
    const work = project.at(/Worktree: +(.*)/.exec((await cli("status", ID)).stdout)[1]);
    expect(work.git("branch", "--show-current")).toBe(BRANCH);
    expect((await cli("review", ID)).stdout).toContain("pending: committed");
    await doWork(work);
    await cli("submit", ID, "--commit");
    expect((await cli("review", ID)).stdout).toMatch(
      /passed: check-state --strict --fresh.*verified +Requests are limited/s,
    );
    await cli("approve", ID, "--yes");
    expect((await cli("merge", ID)).stdout).toBe(`${ID}  merged  add rate limiting\n`);

    expect(project.read("limit.txt")).toBe("100\n");
    expect(project.git("log", "-1", "--format=%s %p")).toMatch(/^Merge chg_000001: add rate limiting \w+ \w+$/);
    expect([project.git("status", "--porcelain"), existsSync(work.root)]).toEqual(["", false]);
    expect(project.git("ls-files", ".handoff")).toMatch(
      /^\.handoff\/\.gitattributes\n(\.handoff\/archive\/[\d-]+tsk-000001\/\S+\n?)+$/,
    );
    expect((await project.check(["--strict"])).code).toBe(0);

    expect((await cli("export", ID)).stdout).toBe("https://github.com/acme/app/pull/1\n");
    expect(github.remote.git("show", `${BRANCH}:limit.txt`)).toBe("100");
    expect(github.pulls).toMatchObject([{ title: "add rate limiting", head: BRANCH, base: "main", draft: false }]);
    expect(github.pulls[0].body).toContain(`## Verified\n\n- Requests are limited: \`${CHECK}\``);
  },
);

/** Runs a command on a real terminal, and types the answer when it asks. The options are those of util-linux. */
async function onTerminal(project, args, answer) {
  const command = shellJoin([process.execPath, join(repositoryRoot, "bin/agent-handoff.cjs"), ...args]);
  const child = spawn("script", ["-qec", command, "/dev/null"], { cwd: project.root, env: project.env });
  let screen = "";
  child.stdout.on("data", (chunk) => {
    screen += chunk;
    if (String(chunk).includes("[y/N]")) child.stdin.write(answer);
  });
  return { code: (await once(child, "close"))[0], screen };
}

test.runIf(process.platform === "linux")("on a terminal, new opens the editor and approve asks first", async () => {
  const project = gitProject({ ...FILES, "edit.sh": 'echo "- [ ] Typed in $1" >> "$2"' });
  project.env.EDITOR = "sh edit.sh 'the editor'";
  expect((await onTerminal(project, ["new", "Limits"])).code).toBe(0);
  const { worktree_path, spec_content } = (await project.must("submit", ID, "--json")).json;
  expect(spec_content).toMatch(/^# Limits\s+- \[ \] Typed in the editor\n$/);
  expect(project.at(worktree_path).read(".handoff/tasks/tsk-000001/TASK_STATE.md")).toContain(
    "[ ] Typed in the editor",
  );

  expect(await onTerminal(project, ["approve", ID], "\r")).toMatchObject({ code: 3 });
  expect((await onTerminal(project, ["approve", ID], "y\r")).screen).toMatch(
    /pending +Typed in.*chg_000001 +approved/s,
  );
});
