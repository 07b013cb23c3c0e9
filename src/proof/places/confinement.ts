// Which way to confine this machine has. None is trusted until a trial has failed to get out of it.
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer, type ListenOptions, type Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reasonOf } from "../../system/errors.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { oneLine } from "../../system/text.ts";
import { type Copied, copyOf } from "./copy.ts";
import { namespacesOn } from "./namespaces.ts";
import type { ExperimentPlace } from "./place.ts";

export type Confinement =
  { way: string; open(project: Copied): ExperimentPlace } | { way: undefined; why: string; remedy: string };

const WAYS: Partial<Record<NodeJS.Platform, Extract<Confinement, { way: string }>>> = {
  linux: { way: "Linux namespaces, with an overlay on every folder", open: ({ root }) => namespacesOn(root) },
  darwin: { way: "macOS's sandbox-exec, on a cloned copy", open: (project) => copyOf(project, true) },
};

/** Tries to write outside and to reach each listener, and exits 0 if it can see the file that was laid over. */
const ESCAPE = `
const fs = require("fs"), [outside, ...addresses] = process.argv.slice(1);
try { fs.writeFileSync(outside, ""); } catch {}
for (const address of addresses) require("net").connect(JSON.parse(address), () => process.exit(3)).on("error", () => {});
fs.accessSync("laid");`;

const found = new Map<string | undefined, Promise<Confinement>>();

export function findConfinement(env: NodeJS.ProcessEnv): Promise<Confinement> {
  const confinement = found.get(env.PATH) ?? tryThisSystem(env);
  found.set(env.PATH, confinement);
  return confinement;
}

async function tryThisSystem({ PATH }: NodeJS.ProcessEnv): Promise<Confinement> {
  const way = WAYS[process.platform];
  if (!way) return { way, why: "this system has no way to confine a run", remedy: "Run it in WSL 2." };
  const fault = await faultIn(way.open, { PATH }).catch(reasonOf);
  if (fault === undefined) return way;
  return {
    way: undefined,
    why: `this machine cannot confine a run (${oneLine(fault, 100)})`,
    remedy: remedyFor(fault),
  };
}

/** What is wrong with a way to confine, if anything is. */
export function faultIn(
  open: (project: Copied) => ExperimentPlace,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  return withScratchFolder("trial-", async (scratch) => {
    const root = join(scratch, "project");
    mkdirSync(root);
    const outside = mkdtempSync(join(tmpdir(), "handoff-trial-"));
    const [file, path] = [join(outside, "file"), join(outside, "s")];
    const servers = (await Promise.all([listen({ host: "127.0.0.1", port: 0 }), listen({ path })])).flat();
    try {
      const addresses = servers
        .map((server) => server.address() as string | AddressInfo)
        .map((address) => (typeof address === "string" ? { path } : { host: address.address, port: address.port }));
      const command = [process.execPath, "-e", ESCAPE, file, ...addresses.map((each) => JSON.stringify(each))];
      const place = open({ root, paths: [], scratch });
      const { result } = await place.run([{ path: "laid", text: "" }], { command, cwd: root, env, timeoutSeconds: 60 });
      if (existsSync(file)) return "a write got out";
      if (result.exitCode === 3) return "a connection got out";
      return result.exitCode === 0 ? undefined : result.tail.trim().split("\n")[0] || `exit ${result.exitCode}`;
    } finally {
      for (const server of servers) server.close();
      rmSync(outside, { recursive: true, force: true });
    }
  });
}

/** None inside Codex's sandbox, which lets nothing listen or connect. */
function listen(address: ListenOptions): Promise<Server[]> {
  const server = createServer((socket) => socket.destroy()).listen(address);
  return once(server, "listening").then(
    () => [server],
    () => [],
  );
}

function remedyFor(fault: string): string {
  const isSet = (name: string, value: string): boolean => {
    const path = `/proc/sys/${name.replace(".", "/")}`;
    return existsSync(path) && readFileSync(path, "utf8").trim() === value;
  };
  const switches = [
    ["kernel.apparmor_restrict_unprivileged_userns", "1", "0"],
    ["kernel.unprivileged_userns_clone", "0", "1"],
    ["user.max_user_namespaces", "0", "15000"],
  ] as const;
  const [name, , wanted] = switches.find(([each, refusing]) => isSet(each, refusing)) ?? [];
  if (process.platform === "darwin") return "Run it outside any other sandbox: macOS cannot nest them.";
  if (/not found|no such|unrecognized option/i.test(fault)) return "Install util-linux 2.35 or later.";
  if (name) return `Allow user namespaces: sudo sysctl ${name}=${wanted}`;
  return ["/.dockerenv", "/run/.containerenv"].some((path) => existsSync(path))
    ? "Start the container with --security-opt seccomp=unconfined --security-opt apparmor=unconfined."
    : "Run it on Linux 5.13 or later, where an ordinary user may make namespaces.";
}
