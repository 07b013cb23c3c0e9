// A throwaway PostgreSQL cluster, from the programs of Debian's `postgresql` or any others on the PATH.

import { execFile, execFileSync } from "node:child_process";
import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

const DEBIAN_FOLDER = "/usr/lib/postgresql";

function findPrograms() {
  const versions = existsSync(DEBIAN_FOLDER) ? readdirSync(DEBIAN_FOLDER).sort((a, b) => b - a) : [];
  return [...versions.map((version) => join(DEBIAN_FOLDER, version, "bin")), ...process.env.PATH.split(delimiter)].find(
    (folder) => ["initdb", "pg_ctl", "postgres"].every((name) => existsSync(join(folder, name))),
  );
}

const programs = findPrograms();

/** Why there can be no cluster here. Undefined if there can. */
export const postgresAbsence = programs ? undefined : "no PostgreSQL server is installed (apt-get install postgresql)";

/** PostgreSQL refuses to run as root. */
function owner() {
  if (process.getuid() !== 0) return {};
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: idOf("-u"), gid: idOf("-g") };
}

/** In /tmp, because a socket's path must be short and its owner must be able to reach it. */
export function clusterFolder() {
  return mkdtempSync("/tmp/handoff-pg-");
}

export class Cluster {
  /** Without a port, it listens only on a socket in its own folder. */
  constructor(folder, { port, isDurable = false } = {}) {
    Object.assign(this, { folder, port, isDurable, data: join(folder, "data") });
  }

  /** On a loopback port with a password, and with PostgreSQL's usual durability. */
  static async likeProduction() {
    return new Cluster(clusterFolder(), { port: await freePort(), isDurable: true }).create();
  }

  url(database = "postgres") {
    return this.port
      ? `postgres://handoff:${this.password}@127.0.0.1:${this.port}/${database}`
      : `postgres://handoff@localhost/${database}?host=${this.folder}`;
  }

  async create() {
    if (postgresAbsence) throw new Error(`Cannot start a cluster: ${postgresAbsence}.`);
    const { uid, gid } = owner();
    if (uid !== undefined) chownSync(this.folder, uid, gid);
    this.password = randomBytes(12).toString("hex");
    const passwordFile = join(this.folder, "password");
    writeFileSync(passwordFile, this.password);
    const login = ["-U", "handoff", "--pwfile", passwordFile, "--auth-local=trust", "--auth-host=scram-sha-256"];
    await this.#run("initdb", ["-D", this.data, ...login, "-E", "UTF8", "--locale=C", "--no-sync"]);
    const settings = [
      `unix_socket_directories = '${this.folder}'`,
      this.port ? `listen_addresses = '127.0.0.1'\nport = ${this.port}` : "listen_addresses = ''",
      "max_connections = 300",
      this.isDurable ? "" : "fsync = off\nfull_page_writes = off\nshared_buffers = 32MB\nautovacuum = off",
    ];
    writeFileSync(join(this.data, "postgresql.conf"), `\n${settings.join("\n")}\n`, { flag: "a" });
    await this.start();
    return this;
  }

  async start() {
    await this.#run("pg_ctl", ["start", "-w", "-D", this.data, "-l", join(this.folder, "log")]);
  }

  /** Like a crash: nothing is flushed, and the next start recovers from the log. */
  async kill() {
    await this.#run("pg_ctl", ["stop", "-w", "-m", "immediate", "-D", this.data]);
  }

  async remove() {
    if (existsSync(join(this.data, "postmaster.pid"))) await this.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** One statement, on a connection of its own. */
  async query(text, database) {
    const { Client } = await import("pg");
    const client = new Client(this.url(database));
    await client.connect();
    try {
      return (await client.query(text)).rows;
    } finally {
      await client.end();
    }
  }

  #run(program, args) {
    return promisify(execFile)(join(programs, program), args, { ...owner(), cwd: this.folder, env: { LC_ALL: "C" } });
  }
}

/** Below the range that the system hands out, so that nothing takes it while its server is down for a restart. */
export async function freePort() {
  for (;;) {
    const port = randomInt(20_000, 32_000);
    const server = createServer();
    try {
      await once(server.listen(port, "127.0.0.1"), "listening");
    } catch (error) {
      if (error.code === "EADDRINUSE") continue;
      throw error;
    }
    await new Promise((settle) => server.close(settle));
    return port;
  }
}
