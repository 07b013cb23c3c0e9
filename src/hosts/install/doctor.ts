// `doctor`: compares what is there with what `install` would write, and looks for what keeps a host from using it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { findConfinement } from "../../proof/places/confinement.ts";
import { isInside } from "../../system/files.ts";
import { packageRoot } from "../../system/package.ts";
import { readFields } from "../fields.ts";
import { hostHome } from "../locations.ts";
import { HOSTS, type Host } from "../table.ts";
import { areHooksTrusted } from "./codex-trust.ts";
import { NODE_NOTE } from "./hook-pieces.ts";
import { type HostPlan, setUpCommand, setUpHosts } from "./install.ts";
import { manifestField, originRoot } from "./origin.ts";
import type { InstallStep } from "./reconcile.ts";
import { type InstallRecord, readRecord } from "./record.ts";
import { type InstallScope, isOnPath, locate, presentHosts, projectScope, realPath } from "./scope.ts";
import { canRun, visibleSkills } from "./skill-placement.ts";

interface Diagnosis {
  /** A host's name, or the program that is missing. */
  subject: string;
  status: "ok" | "note" | "problem";
  message: string;
  fix?: string;
}

interface RecordedScope {
  scope: InstallScope;
  record: InstallRecord;
}

export async function diagnose(cwd: string, env: NodeJS.ProcessEnv): Promise<Diagnosis[]> {
  const installations = [{ env }, projectScope(cwd, env)].map((scope) => ({ scope, record: readRecord(scope) }));
  const isSetUp = (host: Host): boolean => installations.some(({ record }) => host.id in record.skipped);
  const holdsThisCopy = (host: Host): boolean => isInside(realPath(hostHome(host.id, env)), packageRoot);
  const present = presentHosts(env);
  const hosts = HOSTS.filter((host) => present.includes(host) || isSetUp(host));
  const found: Diagnosis[] = [];
  for (const installation of installations) found.push(...(await examine(installation)));
  const perHost = hosts.flatMap((host): Diagnosis[] => {
    const own = [...found.filter(({ subject }) => subject === host.name), ...duplicates(host, installations)];
    if (!isSetUp(host)) {
      // With another host set up, leaving this one out was probably a choice.
      const status = hosts.some((other) => isSetUp(other) || holdsThisCopy(other)) ? "note" : "problem";
      const message = holdsThisCopy(host)
        ? "It has this copy as a plugin or skill, which brings no slash commands or MCP server."
        : "`install` has not set it up, so it may have no hooks or commands.";
      own.push({ subject: host.name, status, message, fix: `Run \`agent-handoff install --host ${host.id}\`.` });
    }
    return own.length > 0 ? own : [{ subject: host.name, status: "ok", message: "Set up and up to date." }];
  });
  const noHost = problem("Hosts", "Found no agent host.", "Install one, then run `agent-handoff install`.");
  return [...missingPrograms(env), await describeConfinement(env), ...(hosts.length > 0 ? perHost : [noHost])];
}

async function describeConfinement(env: NodeJS.ProcessEnv): Promise<Diagnosis> {
  const found = await findConfinement(env);
  return found.way === undefined
    ? { subject: "Proof", status: "note", message: `No item can be proven, since ${found.why}.`, fix: found.remedy }
    : { subject: "Proof", status: "ok", message: `Extra runs are confined by ${found.way}.` };
}

function missingPrograms(env: NodeJS.ProcessEnv): Diagnosis[] {
  const uses = { node: "Hooks and the skill's commands start with it.", git: "Evidence is tied to the code with it." };
  return Object.entries(uses)
    .filter(([program]) => !isOnPath(program, env))
    .map(([program, use]) => problem(program, `Not on the PATH. ${use}`, "Install it, or add its folder to the PATH."));
}

async function examine({ scope, record }: RecordedScope): Promise<Diagnosis[]> {
  const hosts = HOSTS.filter(({ id }) => id in record.skipped);
  const { plans, changes } = await setUpHosts(hosts, { scope, isDryRun: true });
  return plans.flatMap((plan) => {
    const { host } = plan;
    const skipped = (record.skipped[host.id] ?? []).map((part) => ` --no-${part}`).join("");
    const again = `\`agent-handoff install --host ${host.id}${scope.project ? " --project" : ""}${skipped}\``;
    const own = changes.filter(({ owners }) => owners.includes(host.id));
    const hasHooks = own.some(({ what, action }) => what === "hooks" && action === "unchanged");
    return [
      ...own.flatMap((change) => fromChange(host, change, again)),
      ...runtimeProblems(plan, again),
      ...(hasHooks ? silencedHooks(host, scope) : []),
    ];
  });
}

function fromChange({ name }: Host, { action, what, path, reason }: InstallStep, again: string): Diagnosis[] {
  // The noted Node is only a fallback, and need not be the one that runs this.
  if (action === "unchanged" || action === "adopted" || (what === NODE_NOTE && action === "updated")) return [];
  if (reason) return [problem(name, `${path} (${what}): ${reason}`, `Put that right, then run ${again}.`)];
  const state = { added: "Missing", removed: "No longer needed" }[String(action)] ?? "Incomplete or out of date";
  return [problem(name, `${state}: ${what} in ${path}.`, `Run ${again}.`)];
}

function runtimeProblems({ host, skill }: HostPlan, again: string): Diagnosis[] {
  if (skill.kind === "adopted" && !canRun(skill)) {
    const fix = `Run \`${setUpCommand(skill.path)}\`, then ${again}.`;
    return [problem(host.name, `Your copy in ${skill.path} has no dependencies yet.`, fix)];
  }
  const origin = originRoot(skill.path);
  if (origin === skill.path) return [];
  if (!existsSync(join(origin, "src"))) {
    const message = `The MCP server and the backend need the full package, which is no longer at ${origin}.`;
    return [problem(host.name, message, `Install the package again, then run its ${again}.`)];
  }
  // A copy that runs this compares itself with itself, and would miss an upgrade of the package.
  const version = manifestField(origin, "version");
  if (realPath(origin) === realPath(packageRoot) || version === manifestField(skill.path, "version")) return [];
  return [problem(host.name, `The package at ${origin} is now version ${version}.`, `Run its ${again}.`)];
}

function silencedHooks(host: Host, scope: InstallScope): Diagnosis[] {
  const file = locate(host.hooks.file, host, scope);
  if (host.steps?.hooks && !areHooksTrusted(host, scope)) {
    return [problem(host.name, "The hooks are not trusted yet.", host.steps.hooks)];
  }
  if (host.hooks.form !== "grouped" || readFields(file).disableAllHooks !== true) return [];
  return [problem(host.name, `${file} switches all hooks off.`, 'Remove "disableAllHooks" from it.')];
}

function duplicates(host: Host, installations: RecordedScope[]): Diagnosis[] {
  const skills = installations.flatMap(({ scope, record }) => visibleSkills(host, scope, record));
  const paths = [...new Set(skills.map(({ path }) => realPath(path)))];
  if (!host.skills.listsEach || paths.length < 2) return [];
  const fix = "Remove all but one: ours with `agent-handoff uninstall` (add --project for a project's), yours by hand.";
  return [problem(host.name, `It lists the skill more than once: ${paths.join(", ")}.`, fix)];
}

function problem(subject: string, message: string, fix: string): Diagnosis {
  return { subject, status: "problem", message, fix };
}
