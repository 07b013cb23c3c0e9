// Chooses the folder from which each host gets the skill, so that hosts share a copy and none sees two.
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { isFolder, isInside, listFolder } from "../../system/files.ts";
import { packageRoot } from "../../system/package.ts";
import { HOSTS, type Host, SHARED_SKILLS } from "../table.ts";
import { manifestField } from "./origin.ts";
import type { InstallRecord } from "./record.ts";
import { type InstallScope, locate, realPath, skillFolders } from "./scope.ts";
import { SKILL_NAME } from "./skill-copy.ts";

export interface SkillFolder {
  path: string;
  /** `ours`: written by `install`. `adopted`: the user's clone or copy of the package. `foreign`: something else. */
  kind: "ours" | "adopted" | "foreign";
}

export function placeSkills(
  hosts: readonly Host[],
  scope: InstallScope,
  record: InstallRecord,
): Map<Host, SkillFolder> {
  const isOccupied = ({ kind }: SkillFolder): boolean => kind !== "ours";
  // A copy in the shared folder would be the second for a host that has the user's copy in its own.
  const mayShare = !HOSTS.some(
    (host) => readsShared(host) && skillsIn(locate(host.skills.own, host, scope), record).some(isOccupied),
  );
  const placed = new Map<Host, SkillFolder>();
  // Hosts that read few folders choose first, since those that read many can then use the same.
  for (const host of hosts.toSorted((a, b) => skillFolders(a, scope).length - skillFolders(b, scope).length)) {
    const shared = locate(SHARED_SKILLS, host, scope);
    const usable = skillFolders(host, scope).filter((folder) => mayShare || folder !== shared);
    const present = visibleSkills(host, scope, record);
    const written = [...placed.values(), ...present].filter(({ kind }) => kind === "ours").map(({ path }) => path);
    const preferred = mayShare && readsShared(host) ? shared : locate(host.skills.own, host, scope);
    const candidates = [preferred, ...usable].map((folder) => join(folder, SKILL_NAME));
    const path = candidates.find((candidate) => written.includes(candidate)) ?? join(preferred, SKILL_NAME);
    const adopted = present.find(({ kind }) => kind === "adopted");
    placed.set(host, adopted ?? present.find(isOccupied) ?? { path, kind: "ours" });
  }
  return placed;
}

function readsShared(host: Host): boolean {
  return host.skills.also.includes(SHARED_SKILLS);
}

/** The folders in which a host finds a skill of our name. */
export function visibleSkills(host: Host, scope: InstallScope, record: InstallRecord): SkillFolder[] {
  return skillFolders(host, scope).flatMap((folder) => skillsIn(folder, record));
}

/** Under any name, since an unpacked archive has a suffix. */
function skillsIn(skills: string, record: InstallRecord): SkillFolder[] {
  return listFolder(skills).flatMap((name): SkillFolder[] => {
    const path = join(skills, name);
    const isPackage = !name.startsWith(".") && isOurPackage(path);
    if (isPackage && (isFolder(join(path, "src")) || name !== SKILL_NAME)) return [{ path, kind: "adopted" }];
    if (name !== SKILL_NAME || (lstatSync(path).isDirectory() && listFolder(path).length === 0)) return [];
    const real = realPath(path);
    const isOurs = isPackage || record.entries.some(({ piece }) => isInside(real, piece.path));
    return [{ path, kind: isOurs && (isPackage || !hasForeignSkill(path)) ? "ours" : "foreign" }];
  });
}

/** Tells a copy of ours that lost its package.json from a folder that has taken its place. */
function hasForeignSkill(folder: string): boolean {
  return existsSync(join(folder, "SKILL.md")) && !existsSync(join(folder, "dist/origin.txt"));
}

function isOurPackage(folder: string): boolean {
  return manifestField(folder, "name") === SKILL_NAME && existsSync(join(folder, "bin/agent-handoff.cjs"));
}

/** A hook never installs dependencies, so it cannot run from a clone that has none yet. */
export function canRun({ path, kind }: SkillFolder): boolean {
  if (kind !== "adopted") return kind === "ours";
  return (
    realPath(path) === realPath(packageRoot) || isFolder(join(path, "node_modules")) || !isFolder(join(path, "src"))
  );
}
