// `install`: decides what each host needs, and says what is left for the user.
import { join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { packageRoot } from "../../system/package.ts";
import { shellQuote } from "../../system/text.ts";
import { userHome } from "../locations.ts";
import { HOST_IDS, HOSTS, type Host, type HostId } from "../table.ts";
import { approvalPieces } from "./approval-pieces.ts";
import { areHooksTrusted } from "./codex-trust.ts";
import { commandPieces } from "./command-pieces.ts";
import { hookPieces } from "./hook-pieces.ts";
import type { Installation } from "./launcher.ts";
import { mcpPiece } from "./mcp-pieces.ts";
import type { Piece } from "./pieces.ts";
import { type InstallStep, reconcile, type Wishes } from "./reconcile.ts";
import { type InstallRecord, readRecord } from "./record.ts";
import { type InstallScope, presentHosts, realPath } from "./scope.ts";
import { skillFiles } from "./skill-copy.ts";
import { canRun, placeSkills, type SkillFolder, visibleSkills } from "./skill-placement.ts";
import { summarize } from "./summarize.ts";

/** The parts that `--no-PART` turns down. */
export const OPTIONAL_PARTS = ["hooks", "mcp", "approvals"] as const;

export interface InstallOptions {
  scope: InstallScope;
  /** With none: the hosts that are present, and those set up before. */
  hosts: readonly HostId[];
  /** Without it, each host's parts stay as the record has them. */
  skip?: readonly string[];
  isDryRun: boolean;
  /** What other integrations want, by owner. With these, finding no host is not an error. */
  extras?: Wishes;
}

interface HostReport {
  id: HostId;
  name: string;
  skill: string;
  commands: string[];
}

export interface InstallReport {
  hosts: HostReport[];
  changes: InstallStep[];
  /** What the user must still do. */
  steps: string[];
}

export async function install(options: InstallOptions): Promise<InstallReport> {
  const { scope } = options;
  if (scope.project === realPath(userHome(scope.env))) {
    throw new KitError("usage", "This is your home folder, not a project. Go to the project, or leave out --project.");
  }
  const hosts = chooseHosts(options);
  if (hosts.length === 0 && !options.extras) {
    throw new KitError(
      "not_found",
      `Found no agent host. Install one, or name it: --host ${HOST_IDS.join("|")}. The kit's commands work without one.`,
    );
  }
  const { plans, changes } = await setUpHosts(hosts, options);
  return {
    hosts: plans.map(({ host: { id, name }, skill, commands }) => ({ id, name, skill: skill.path, commands })),
    changes,
    steps: [...new Set(plans.flatMap((hostPlan) => stepsFor(hostPlan, scope, changes)))],
  };
}

function chooseHosts({ scope, hosts }: InstallOptions): Host[] {
  if (hosts.length > 0) return HOSTS.filter(({ id }) => hosts.includes(id));
  const present = presentHosts(scope.env);
  const { skipped } = readRecord(scope);
  return HOSTS.filter((host) => present.includes(host) || host.id in skipped);
}

export interface HostPlan {
  host: Host;
  skill: SkillFolder;
  commands: string[];
  pieces: Piece[];
}

export async function setUpHosts(
  hosts: Host[],
  { scope, skip, isDryRun, extras }: Omit<InstallOptions, "hosts">,
): Promise<{ plans: HostPlan[]; changes: InstallStep[] }> {
  let plans: HostPlan[] = [];
  const plan = (record: InstallRecord): Wishes => {
    if (skip) for (const { id } of hosts) record.skipped[id] = [...skip];
    plans = planHosts(hosts, scope, record);
    return new Map([...plans.map(({ host, pieces }): [string, Piece[]] => [host.id, pieces]), ...(extras ?? [])]);
  };
  const edits = await reconcile(scope, plan, isDryRun);
  return { plans, changes: summarize([...plans.flatMap(skillRemarks), ...edits]) };
}

/** Leaves out the parts that the record has as skipped. */
function planHosts(hosts: readonly Host[], scope: InstallScope, record: InstallRecord): HostPlan[] {
  const placed = placeSkills(hosts, scope, record);
  return hosts.flatMap((host) => {
    const skill = placed.get(host);
    if (!skill) return [];
    const target: Installation = { host, scope, runtime: canRun(skill) ? skill.path : packageRoot };
    const wants = (part: (typeof OPTIONAL_PARTS)[number]): boolean => !record.skipped[host.id]?.includes(part);
    const commands = commandPieces(target, record);
    const pieces = [
      ...(skill.kind === "ours" ? folderPieces("skill", skill.path, skillFiles()) : []),
      ...(wants("hooks") ? hookPieces(target) : []),
      ...commands.pieces,
      ...(wants("mcp") ? [mcpPiece(target)] : []),
      ...(wants("approvals") ? approvalPieces(target) : []),
    ];
    return { host, skill, commands: commands.names, pieces };
  });
}

/** The files of a folder that is ours as a whole, given by their paths in it. */
export function folderPieces(what: string, folder: string, files: Record<string, string>): Piece[] {
  const common = { kind: "file", what, folder: realPath(folder) } as const;
  return Object.entries(files).map(([name, content]) => ({ ...common, path: join(folder, name), content }));
}

function skillRemarks({ host, skill: { kind, path } }: HostPlan): InstallStep[] {
  const change = { what: "skill", path, owners: [host.id] };
  if (kind === "ours") return [];
  if (kind === "adopted") return [{ ...change, action: "adopted" }];
  return [{ ...change, action: "left alone", reason: "It holds something else under our name. Move it away." }];
}

function stepsFor({ host, skill }: HostPlan, scope: InstallScope, changes: InstallStep[]): string[] {
  const hooks = changes.find(({ what, owners }) => what === "hooks" && owners.includes(host.id))?.action;
  const needsTrust =
    hooks === "added" || hooks === "updated" || (hooks === "unchanged" && !areHooksTrusted(host, scope));
  const userScope = { env: scope.env };
  const [second] = scope.project && host.skills.listsEach ? visibleSkills(host, userScope, readRecord(userScope)) : [];
  return [
    scope.project && host.steps?.project,
    host.steps?.hooks && needsTrust && host.steps.hooks,
    skill.kind === "adopted" && !canRun(skill) && `Give your copy its dependencies: ${setUpCommand(skill.path)}`,
    second &&
      `${host.name} also reads ${second.path} and will list the skill twice. Remove one of them ` +
        `(\`agent-handoff uninstall --host ${host.id}\` removes a copy that no other host uses).`,
  ].filter((step) => typeof step === "string");
}

export function setUpCommand(folder: string): string {
  return `npm ci --omit=dev --ignore-scripts --prefix ${shellQuote(folder)}`;
}
