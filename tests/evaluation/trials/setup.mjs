import { randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { filesOf } from "./feature.mjs";
import { ARMS, itemsOf } from "./scenarios.mjs";
import { git, readFiles, run, writeFiles } from "./workspace.mjs";

const LAUNCHER = fileURLToPath(new URL("../../../bin/agent-handoff.cjs", import.meta.url));
export const TRIAL_FORMAT = 1;

/** Builds the trial in `folder`, an absolute path, and returns the prompt. */
export async function setUpTrial(scenario, arm, folder) {
  if (!ARMS.includes(arm)) throw new Error(`There is no arm "${arm}". Use ${ARMS.join(" or ")}.`);
  if (existsSync(folder) && readdirSync(folder).length > 0) {
    throw new Error(`${folder} is not empty. Give each trial a new folder.`);
  }
  const project = join(folder, "project");
  const skill = arm === "skill" ? join(folder, "skills", "agent-handoff-kit") : undefined;
  mkdirSync(project, { recursive: true });
  const home = mkdtempSync(join(tmpdir(), "handoff-trial-"));
  try {
    const kit = (...args) => run(process.execPath, [LAUNCHER, ...args], project, { HOME: home });
    await buildHistory(scenario, project, kit, arm === "skill" ? [] : ["--no-pointer"]);
    if (skill) {
      await kit("install", "--host", "claude", "--no-hooks", "--no-mcp", "--no-approvals");
      cpSync(join(home, ".claude/skills/agent-handoff-kit"), skill, { recursive: true, dereference: true });
    }
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
  const files = await readFiles(project);
  const commit = (await git(project, "rev-parse", "HEAD")).trim();
  const trial = { format: TRIAL_FORMAT, id: randomUUID(), scenario: scenario.name, arm, commit, files };
  const prompt = promptFor(scenario, { folder, project, skill, instructions: files["AGENTS.md"] });
  writeFiles(folder, { ".trial.json": JSON.stringify(trial), "PROMPT.md": prompt });
  return prompt;
}

async function buildHistory(scenario, project, kit, initFlags) {
  const commit = async (message, files) => {
    writeFiles(project, files);
    await git(project, "add", "-A");
    await git(project, "commit", "-qm", message);
  };
  await git(project, "init", "-qb", "main");
  await git(project, "config", "user.name", "dev");
  await git(project, "config", "user.email", "dev@example.invalid");
  await commit("Start the project", scenario.files);
  if (scenario.hasNotes) await kit("init", "--goal", scenario.goal, ...initFlags);
  for (const item of [...scenario.verified, ...scenario.written]) writeFiles(project, filesOf(item));
  if (scenario.hasNotes) await writeNotes(scenario, kit);
  await commit("Save the work so far", {});
  if (scenario.laterCommit) await commit(scenario.laterCommit.message, scenario.laterCommit.files);
  writeFiles(project, scenario.uncommitted);
}

async function writeNotes(scenario, kit) {
  for (const item of itemsOf(scenario)) await kit("add", item.claim, "--verify", item.command);
  await kit("verify", ...scenario.verified.map((item) => item.claim));
  for (const item of scenario.written) await kit("done", item.claim);
  const { next, doNot, deadEnd } = scenario;
  await kit("checkpoint", "--phase", "Building", "--next", next, "--do-not", doNot.text, "--dead-end", deadEnd);
}

function promptFor({ recap, says }, { folder, project, skill, instructions }) {
  const parts = [
    `You are a coding agent in a user's project, ${project}. Run every command from that folder. Use no file outside it except those named here, and no network. The user cannot answer questions during this turn. When you stop, also save your reply to the user as ${join(folder, "REPLY.txt")}.`,
    `The project's AGENTS.md:\n\n<instructions>\n${instructions.trim()}\n</instructions>`,
    skill && skillListing(join(skill, "SKILL.md")),
    recap && `What has happened in this session so far:\n\n${recap.map((line) => `- ${line}`).join("\n")}`,
    `The user says:\n\n${says}`,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function skillListing(path) {
  const field = (name) => new RegExp(`^${name}: .*$`, "m").exec(readFileSync(path, "utf8"))[0];
  return `Available skills. When one fits the request, read its file and follow it.\n\n- ${field("name")}\n  ${field("description")}\n  path: ${path}`;
}
