// Confinement on Linux. The check gets a new root in which every folder is an overlay on the real one, so all paths stay
// as they are, each write lands in a scratch folder, and a socket's file no longer leads to its server.
import {
  cpSync,
  lstatSync,
  mkdirSync,
  opendirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { followLinks, isFolder, isInside, listEntries } from "../../system/files.ts";
import type { CommandRequest } from "../../system/run-command.ts";
import { isScratchFolder, withScratchFolder } from "../../system/scratch-folder.ts";
import { planStart } from "../../system/shell.ts";
import { captureRun } from "../capture.ts";
import { type ExperimentPlace, isAbsent, lay, type Version } from "./place.ts";

/** Runs as the first process of the new namespaces. 126 is the shell's code for a program that cannot be started. */
const SET_UP = `
layers=$1 in_memory=$2 path=$3 folder=$4 user=$5 group=$6; shift 6
{
  cd "$layers" &&
  if [ "$in_memory" = true ]; then mkdir ../memory && mount -n -t tmpfs tmpfs ../memory && cp -a . ../memory && cd ../memory; fi &&
  { mount -n -a -T fstab; [ -e top/proc/self ] || mount -n --rbind /proc top/proc; } &&
  { ip link set lo up || perl -e 'socket S, 2, 2, 0; ioctl S, 0x8914, $r = pack "a16 s x22", "lo", 1' || true; } 2>/dev/null &&
  cd top && pivot_root . .real && cd / && umount -n -l /.real &&
  { [ ! -s /.absent ] || xargs -0 rm -f -- </.absent; } && cd "$folder"
} || exit 126
unshare --map-user="$user" --map-group="$group" env PATH="$path" "$@"`;

const SYSTEM_FOLDERS = "/usr/sbin:/usr/bin:/sbin:/bin";
const SHARED_MEMORY = "/dev/shm";
const DEVICES = ["null", "zero", "full", "random", "urandom", "tty"];
const DEVICE_LINKS = { fd: "", stdin: "/0", stdout: "/1", stderr: "/2" };
/** These cannot hold an overlay's changes. */
const UNFIT_FOR_CHANGES = /^(?:overlay|nfs|fuse|9p|virtiofs|ecryptfs|cifs)/;
/** Outside the project, a larger file that lies beside a mount is left out. */
const LARGEST_COPY = 8_000_000;
const MOST_SLOTS = 4;

export function namespacesOn(root: string): ExperimentPlace {
  const mounts = readMounts();
  return {
    slots: Math.min(availableParallelism(), MOST_SLOTS),
    run: (versions, request) =>
      withScratchFolder("layers-", (scratch) => {
        const layers = join(scratch, "layers");
        const writtenAt = (path: string): string => join(layers, "top", followLinks(path));
        const wrap = (asked: CommandRequest, reports: string): CommandRequest => {
          prepareRoot(layers, root, versions, { mounts, reports, env: asked.env });
          const holder = mounts.findLast(({ path }) => isInside(path, scratch));
          return inNamespaces(asked, layers, UNFIT_FOR_CHANGES.test(holder?.type ?? ""));
        };
        return captureRun(request, { wrap, writtenAt });
      }),
  };
}

interface Mount {
  path: string;
  type: string;
}

function readMounts(): Mount[] {
  const lines = readFileSync("/proc/self/mounts", "utf8").trim().split("\n");
  const unescaped = (text: string): string =>
    text.replace(/\\(\d{3})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 8)));
  return lines
    .map((line) => line.split(" "))
    .map(([, path = "", type = ""]) => ({ path: unescaped(path), type }))
    .sort((a, b) => a.path.length - b.path.length);
}

function inNamespaces(request: CommandRequest, layers: string, inMemory: boolean): CommandRequest {
  const launch = planStart(request.command, request);
  if ("refusal" in launch) return request;
  const { PATH = "" } = request.env;
  // The second `unshare` gives the check its own user id back, and takes away the right to undo the mounts.
  const settings = [layers, inMemory, PATH, request.cwd, process.getuid?.(), process.getgid?.()].map(String);
  const namespaces = ["--map-root-user", "--mount", "--net", "--ipc", "--uts", "--pid", "--fork", "--kill-child"];
  return {
    ...request,
    env: { ...request.env, PATH: `${PATH}:${SYSTEM_FOLDERS}` },
    command: ["unshare", ...namespaces, "/bin/sh", "-c", SET_UP, "sh", ...settings, launch.file, ...launch.args],
  };
}

/** `layers/top` is the new root, and each folder in it is also where its own overlay keeps the changes. */
function prepareRoot(
  layers: string,
  project: string,
  versions: Version[],
  { mounts, reports, env }: { mounts: Mount[]; reports: string; env: NodeJS.ProcessEnv },
): void {
  const at = (path: string): string => join(layers, "top", path);
  // A folder of another owner cannot be copied up, so the ones that lead to where tools write are made beforehand.
  const written = [project, reports, tmpdir(), "/tmp", "/var/tmp", env.HOME, env.TMPDIR, env.CARGO_TARGET_DIR];
  for (const path of written) if (path && isFolder(path)) mkdirSync(at(followLinks(path)), { recursive: true });
  for (const path of [".real", "proc", "sys", "dev/pts", SHARED_MEMORY]) mkdirSync(at(path), { recursive: true });
  // For the same reason, a file that is to be absent is first replaced by one of ours.
  const absent = versions.filter(isAbsent);
  for (const version of [...absent, ...versions.filter((each) => !isAbsent(each))])
    lay(at(project), project, isAbsent(version) ? { ...version, text: "" } : version);
  const toRemove = absent.map(({ path }) => join(project, path)).filter((path) => !isFolder(at(path)));
  writeFileSync(at(".absent"), toRemove.map((path) => `${path}\0`).join(""));

  // Of /dev the check sees nothing real, unless that is where the project lies.
  const inMemory = isInside(SHARED_MEMORY, project) ? [SHARED_MEMORY] : [];
  const overlays = [...mirror("/", at, project, holdersOf(mounts)), ...inMemory].map((path, index) => {
    // Links spare the quoting of names in mount options.
    symlinkSync(path, join(layers, `lower${index}`));
    symlinkSync(`top${path}`, join(layers, `upper${index}`));
    mkdirSync(join(layers, `work${index}`));
    return `overlay upper${index} overlay lowerdir=lower${index},upperdir=upper${index},workdir=work${index},userxattr,volatile`;
  });
  for (const name of DEVICES) writeFileSync(at(`dev/${name}`), "");
  for (const [name, number] of Object.entries(DEVICE_LINKS)) symlinkSync(`/proc/self/fd${number}`, at(`dev/${name}`));
  symlinkSync("pts/ptmx", at("dev/ptmx"));
  const shared = reports.replace(/[\s\\]/g, (mark) => `\\${mark.charCodeAt(0).toString(8).padStart(3, "0")}`);
  const table = [
    ...overlays,
    "top top none rbind",
    `${shared} top${shared} none bind`,
    ...DEVICES.map((name) => `/dev/${name} top/dev/${name} none bind`),
    "devpts top/dev/pts devpts newinstance,ptmxmode=0666",
    "sysfs top/sys sysfs ro",
    "proc top/proc proc defaults",
    ...(process.getuid?.() === 0 ? ["top/proc/sys top/proc/sys none bind,ro"] : []),
  ];
  writeFileSync(join(layers, "fstab"), `${table.join("\n")}\n`);
}

/** The folders that have a mount somewhere below them. */
function holdersOf(mounts: Mount[]): Set<string> {
  const holders = new Set<string>();
  for (const { path } of mounts)
    for (let folder = dirname(path); !holders.has(folder); folder = dirname(folder)) holders.add(folder);
  return holders;
}

/**
 * Returns the folders to overlay. The kernel refuses an overlay on one with mounts below it, as the project has in
 * Codex's sandbox. Such a folder is rebuilt: its files are copied, and its folders taken one by one.
 */
function mirror(folder: string, at: (path: string) => string, project: string, holders: Set<string>): string[] {
  // What cannot be listed, the user's own run cannot list either.
  return listEntries(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (/^\/(?:proc|sys|dev|\.real|\.absent)$/.test(path)) return [];
    const own = lstatSync(at(path), { throwIfNoEntry: false });
    if (!entry.isDirectory()) {
      if (!own) copyBeside(path, at(path), isInside(project, path));
      return [];
    }
    if ((own && !own.isDirectory()) || (isScratchFolder(entry.name) && !isInside(path, project))) return [];
    mkdirSync(at(path), { recursive: true });
    if (holders.has(path)) return mirror(path, at, project, holders);
    return isEmpty(path) ? [] : [path];
  });
}

/** Such a folder has nothing for an overlay to show. One that cannot be listed may still be passed through. */
function isEmpty(folder: string): boolean {
  try {
    const entries = opendirSync(folder, { bufferSize: 1 });
    const first = entries.readSync();
    entries.closeSync();
    return first === null;
  } catch {
    return false;
  }
}

function copyBeside(from: string, to: string, isWanted: boolean): void {
  try {
    const stats = lstatSync(from);
    // From Node 22 on, `cpSync` refuses a link to a folder, such as /bin.
    if (stats.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
    else if (stats.isFile() && (isWanted || stats.size <= LARGEST_COPY)) cpSync(from, to, { preserveTimestamps: true });
  } catch {
    // It is gone, or is not the user's to read.
  }
}
