import { installWithHerdr, uninstallWithHerdr } from "../../hosts/herdr/setup.ts";
import { runHook } from "../../hosts/hooks/run-hook.ts";
import { installWorkflow } from "../../hosts/install/ci-workflow.ts";
import { diagnose } from "../../hosts/install/doctor.ts";
import { type InstallReport, OPTIONAL_PARTS } from "../../hosts/install/install.ts";
import { installMergeDriver } from "../../hosts/install/merge-driver.ts";
import type { InstallStep } from "../../hosts/install/reconcile.ts";
import { type InstallScope, projectScope } from "../../hosts/install/scope.ts";
import { userHome } from "../../hosts/locations.ts";
import { HOST_IDS } from "../../hosts/table.ts";
import { columns } from "../../system/columns.ts";
import { isInside, relativePath } from "../../system/files.ts";
import { type Command, defineCommand } from "../frame/command.ts";
import type { Io } from "../frame/io.ts";
import { paragraphs } from "./layout.ts";

const SCOPE_OPTIONS = {
  host: { value: "NAME", many: true, choices: HOST_IDS, help: "Only this host" },
  project: { help: "In this project instead of your home folder" },
  "dry-run": { help: "Show what would change, and change nothing" },
} as const;

const installCommand = defineCommand({
  name: "install",
  details: "Run it again to upgrade. It exits 1 if it had to leave a file alone.",
  options: {
    ...SCOPE_OPTIONS,
    "no-hooks": { help: "Without the hooks that brief an agent and check its state files" },
    "no-mcp": { help: "Without the MCP server" },
    "no-approvals": { help: "Do not pre-approve the commands that only read or edit state files" },
    ci: { help: "Write a GitHub workflow that runs check-state. Alone, it sets up no agent" },
    "merge-driver": { help: "Have git merge the state files item by item in this clone. Alone, it sets up no agent" },
    herdr: { help: "Also add the Herdr plugin, and bind prefix+a and prefix+shift+a to it" },
    force: { help: "With --herdr: take those keys even if they are bound" },
  },
  async run({ options, io }) {
    const scope = scopeOf(options.project, io);
    const isDryRun = options["dry-run"];
    const skip = OPTIONAL_PARTS.filter((part) => options[`no-${part}`]);
    const herdr = { isAsked: options.herdr, isForced: options.force };
    const hasAgents =
      !(options.ci || options["merge-driver"]) || options.project || options.herdr || options.host.length > 0;
    const ci = options.ci ? await installWorkflow(io.cwd, io.env, isDryRun) : { changes: [], steps: [] };
    const driver = options["merge-driver"] ? await installMergeDriver(io.cwd, io.env, isDryRun) : [];
    const { hosts, changes, steps } = hasAgents
      ? await installWithHerdr({ scope, hosts: options.host, skip, isDryRun }, herdr)
      : { hosts: [], changes: [], steps: [] };
    const report = { hosts, changes: [...changes, ...ci.changes, ...driver], steps: [...steps, ...ci.steps] };
    return {
      json: { dryRun: isDryRun, ...report },
      text: describeInstall(report, hasAgents ? scope : scopeOf(true, io), isDryRun),
      exitCode: exitCodeOf(report.changes),
    };
  },
});

const uninstallCommand = defineCommand({
  name: "uninstall",
  details: "Your own settings, your own copy of the skill and your projects' state files stay.",
  options: SCOPE_OPTIONS,
  async run({ options, io }) {
    const scope = scopeOf(options.project, io);
    const isDryRun = options["dry-run"];
    const changes = await uninstallWithHerdr({ scope, owners: options.host, isDryRun });
    const nothing = `Nothing to remove${scope.project ? " from this project." : ". For a project's, add --project."}`;
    return {
      json: { dryRun: isDryRun, changes },
      text: changes.length > 0 ? describeChanges(changes, scope, isDryRun, "uninstall") : nothing,
      exitCode: exitCodeOf(changes),
    };
  },
});

const doctorCommand = defineCommand({
  name: "doctor",
  details: "It changes nothing and starts no agent. It exits 1 if it finds a problem.",
  options: {},
  async run({ io }) {
    const checks = await diagnose(io.cwd, io.env);
    const ok = checks.every(({ status }) => status !== "problem");
    const rows = checks.flatMap(({ status, subject, message, fix }) => [
      [status, subject, message],
      ...(fix ? [["", "", `Fix: ${fix}`]] : []),
    ]);
    return { json: { ok, checks }, text: columns(rows, ""), exitCode: ok ? 0 : 1 };
  },
});

/** The launcher sends real calls to a smaller bundle. This one gives the help. */
const hookCommand = defineCommand({
  name: "hook",
  usage: "[EVENT]",
  details:
    "EVENT is start or stop, and by default the one that the host's JSON on stdin names.\n" +
    "`install` sets this up. It always exits 0, and never runs a command from the state files.",
  options: { host: { value: "NAME", choices: HOST_IDS, help: "Whose form to reply in; by default claude" } },
  async run({ args: [event], options: { host }, io }) {
    const reply = await runHook({ event, host, stdin: await io.readStdin(), cwd: io.cwd, env: io.env });
    return { json: { reply }, text: reply ?? "" };
  },
});

export const commands: Command[] = [installCommand, uninstallCommand, doctorCommand, hookCommand];

function scopeOf(isProject: boolean, { cwd, env }: Io): InstallScope {
  return isProject ? projectScope(cwd, env) : { env };
}

function exitCodeOf(changes: InstallStep[]): number {
  return changes.some(({ action }) => action === "left alone") ? 1 : 0;
}

function describeInstall({ hosts, changes, steps }: InstallReport, scope: InstallScope, isDryRun: boolean): string {
  return paragraphs(
    describeChanges(changes, scope, isDryRun, "install"),
    hosts.length > 0 && `In a new session:\n${columns(hosts.map(({ name, commands }) => [name, ...commands]))}`,
    steps.length > 0 && `Still to do:\n${steps.map((step) => `  - ${step}`).join("\n")}`,
  );
}

function describeChanges(changes: InstallStep[], scope: InstallScope, isDryRun: boolean, command: string): string {
  const made = changes.filter(({ action, reason }) => action !== "unchanged" && !reason);
  const refused = changes.flatMap(({ path, what, reason }) =>
    reason ? `  ${short(path, scope)} (${what}): ${reason}` : [],
  );
  const rows = made.map(({ action, what, path, owners }) => [action, what, short(path, scope), owners.join(", ")]);
  return paragraphs(
    rows.length > 0 && `${isDryRun ? "A dry run. This would change" : "Changed"}:\n${columns(rows)}`,
    rows.length + refused.length === 0 && "Everything is up to date.",
    refused.length > 0 &&
      `Left alone. Put these right, then run \`agent-handoff ${command}\` again:\n${refused.join("\n")}`,
  );
}

function short(path: string, { env, project }: InstallScope): string {
  if (project && isInside(project, path)) return relativePath(project, path);
  return isInside(userHome(env), path) ? `~/${relativePath(userHome(env), path)}` : path;
}
