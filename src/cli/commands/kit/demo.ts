import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import picocolors from "picocolors";
import { findConfinement } from "../../../proof/places/confinement.ts";
import { KitError } from "../../../system/errors.ts";
import { git } from "../../../system/git.ts";
import { launcherPath } from "../../../system/package.ts";
import { runCommand } from "../../../system/run-command.ts";
import { withScratchFolder } from "../../../system/scratch-folder.ts";
import { shellJoin } from "../../../system/text.ts";
import { defineCommand } from "../../frame/command.ts";
import { PROJECT, type Scene, STORY, transcriptOf } from "./demo-story.ts";

export const demo = defineCommand({
  name: "demo",
  details: "It runs the real commands in a temporary repository, and removes it afterwards.",
  options: {},
  async run({ options, io }) {
    const colors = picocolors.createColors(io.hasColor());
    const show = options.json ? () => {} : io.stdout;
    const steps: { command: string; exitCode: number; output: string }[] = [];
    await withScratchFolder("agent-handoff-demo-", async (folder) => {
      const [cwd, claudeHome] = [join(folder, "shop"), join(folder, "claude")];
      // The user's own task, session or pull request has no place in the story.
      const inherited = Object.entries(io.env).filter(
        ([name]) => !/^(?:AGENT_HANDOFF_TASK|GITHUB_|CI_MERGE|GIT_|CLAUDE|CODEX_THREAD|FORCE_COLOR)/.test(name),
      );
      const env = { ...Object.fromEntries(inherited), CLAUDE_CONFIG_DIR: claudeHome };
      await startProject(cwd);
      // The story's own code can do no harm.
      const flags = (await findConfinement(env)).way ? [] : ["--unconfined"];
      for (const scene of STORY) {
        show(`${colors.cyan(`# ${scene.caption}`)}\n`);
        setScene(scene, cwd, claudeHome);
        for (const words of scene.commands) {
          const [program = "", ...args] = words;
          const command = shellJoin(words);
          show(`${colors.bold(`$ ${command}`)}\n`);
          const { exitCode, tail } = await runCommand({
            command: [
              process.execPath,
              launcherPath(program),
              ...args,
              ...(/verify|--prove/.test(command) ? flags : []),
            ],
            cwd,
            env,
          });
          show(tail);
          steps.push({ command, exitCode, output: tail });
          const expected = (words === scene.commands.at(-1) && scene.exitCode) || 0;
          if (exitCode !== expected)
            throw new KitError(
              "failed",
              `\`${command}\` exited ${exitCode}, not ${expected}. Try \`check-state --selfcheck\`.`,
            );
        }
        show("\n");
      }
    });
    return { json: { steps }, text: "On a branch of your own project: agent-handoff report --prove" };
  },
});

async function startProject(cwd: string): Promise<void> {
  mkdirSync(cwd);
  for (const [name, content] of Object.entries(PROJECT)) writeFileSync(join(cwd, name), content);
  const settings = ["user.name=demo", "user.email=demo@example.invalid", "commit.gpgSign=false", "core.hooksPath=none"];
  await git(cwd, ["init", "--quiet"]);
  await git(cwd, ["add", "--all"]);
  await git(cwd, [...settings.flatMap((setting) => ["-c", setting]), "commit", "--quiet", "--message=Start"]);
}

function setScene({ edits = [], cutOffSession }: Scene, cwd: string, claudeHome: string): void {
  for (const [file, from, to] of edits)
    writeFileSync(join(cwd, file), readFileSync(join(cwd, file), "utf8").replace(from, to));
  if (!cutOffSession) return;
  const [sessions, id] = [join(claudeHome, "projects", cwd.replace(/[^A-Za-z0-9]/g, "-")), randomUUID()];
  mkdirSync(sessions, { recursive: true });
  writeFileSync(join(sessions, `${id}.jsonl`), transcriptOf(cutOffSession, cwd, id));
}
