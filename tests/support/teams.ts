import { copiesOf } from "./copies.ts";
import { gitProject } from "./scratch.ts";

/** `sender` owns CTX-0001 and acts by default. `opencode-core` and `second` both hold the role `reviewer`. */
export async function teamProject(project = gitProject()) {
  await project.must("agent", "register", "sender");
  for (const name of ["opencode-core", "second"]) await project.must("agent", "register", name, "--role", "reviewer");
  project.env.AGENT_HANDOFF_AGENT = "sender";
  await project.must("task", "create", "Write the migration runner");
  await project.must("task", "claim", "CTX-0001");
  return project;
}

export const team = copiesOf(teamProject);

export async function eventTypes(project, subject) {
  return (await project.must("events", subject, "--json")).json.map(({ type }) => type);
}

export function prompt(header, labels, more = {}) {
  const options = labels.map((label) => ({
    description: `About ${label.label ?? label}`,
    ...(label.label ? label : { label }),
  }));
  return { question: `Which ${header.toLowerCase()}?`, header, multiSelect: false, options, ...more };
}

export const APPROACH = prompt("Approach", ["Token bucket", "Sliding window"]);
export const TESTS = prompt("Tests", ["Unit", "Integration", "Slow, end to end"], { multiSelect: true });

export const payloadOf = (...questions) => JSON.stringify({ questions });

/** Asks from outside any job, and gives the question's id. */
export async function askIn(project, questions, ...args) {
  const { code, stdout, stderr } = await project.run(["ask", ...args], { input: payloadOf(...questions) });
  if (code !== 0) throw new Error(stderr);
  return stdout.trim();
}
