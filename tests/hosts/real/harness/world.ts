/** A throwaway home and project in which the real agent CLIs talk to the scripted model. */
import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { CACHE, node22, programOf, REPOSITORY } from "./cache.mjs";
import { trustHooks } from "./codex-trust.ts";
import { HOST_SETUP } from "./host-setup.ts";
import { ScriptedModel } from "./model.ts";
import { HOSTS, type Host, type ModelRequest, type Step } from "./steps.ts";

export interface ExecOptions {
  /** Relative to the project. */
  cwd?: string;
  /** Added to the world's; `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  input?: string;
}

export interface RunOptions extends Omit<ExecOptions, "input"> {
  steps?: Step[];
  resume?: string;
  args?: string[];
  /** False leaves the host with its default rights. */
  allow?: boolean;
}

export interface Finished {
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

export interface HostRun extends Finished {
  sessionId: string;
  /** The turns of this run. */
  requests: ModelRequest[];
}

const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

function isolatedTools(): string {
  const tools = process.env.AGENT_HANDOFF_HOSTS_TOOLS;
  if (tools && Object.keys(networkInterfaces()).join() === "lo") return tools;
  throw new Error("Real agent CLIs run only in a loopback-only namespace. Use: npm run test:hosts");
}

export class World {
  readonly #tools = isolatedTools();
  // Not under /tmp, which Codex's sandbox may write to: the home folder must be read-only there, as a user's is.
  readonly root = fs.mkdtempSync("/var/tmp/agent-handoff-");
  readonly home = join(this.root, "home");
  /** First on the PATH. */
  readonly bin = join(this.root, "bin");
  readonly project: string;
  readonly model: ScriptedModel;
  readonly env: Record<string, string>;

  constructor(projectName: string) {
    this.project = join(this.root, projectName);
    this.model = new ScriptedModel(this.project);
    const temp = join(this.root, "tmp");
    for (const folder of [this.home, this.bin, this.project, temp]) fs.mkdirSync(folder, { mode: 0o700 });
    this.env = {
      PATH: `${this.bin}:${this.#tools}`,
      HOME: this.home,
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      TERM: "xterm-256color",
      NO_COLOR: "1",
      TMPDIR: temp,
      TMUX_TMPDIR: temp,
      CLAUDE_CODE_TMPDIR: temp,
      XDG_RUNTIME_DIR: temp,
      npm_config_offline: "true",
    };
    // Hosts and tmux start login shells, and /etc/profile would give those the machine's PATH.
    this.write(join(this.home, ".profile"), `export PATH=${quote(this.env.PATH)}\n`);
    this.write(join(this.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
    this.write("README.md", "# Scratch project\n");
    this.git("init", "-q", "-b", "main");
    this.git("add", ".");
    this.git("commit", "-q", "-m", "Start");
  }

  /** Puts the host on the PATH and points it at the model. */
  addHost(host: Host): void {
    const url = this.model.url(host);
    Object.assign(this.env, HOST_SETUP[host].env(url));
    for (const [path, text] of Object.entries(HOST_SETUP[host].files(url))) this.write(join(this.home, path), text);
    this.addProgram(host, host === "pi" ? [node22(), programOf(host)] : [programOf(host)]);
    // Copilot unpacks itself on its first run, which takes seconds, so all worlds share the result.
    if (host === "copilot") this.env.COPILOT_CACHE_HOME = join(CACHE, "copilot-unpacked");
  }

  /** Puts a command on the PATH. */
  addProgram(name: string, command: string[]): void {
    fs.writeFileSync(join(this.bin, name), `#!/bin/sh\nexec ${command.map(quote).join(" ")} "$@"\n`, { mode: 0o755 });
  }

  /** A path is absolute, or relative to the project. */
  write(path: string, text: string): void {
    const file = resolve(this.project, path);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }

  read(path: string): string {
    return fs.readFileSync(resolve(this.project, path), "utf8");
  }

  exists(path: string): boolean {
    return fs.existsSync(resolve(this.project, path));
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.project, env: this.env, encoding: "utf8" });
  }

  /** Starts a program and leaves its stdin open. It is stopped with the world. */
  spawn(program: string, args: string[], options: ExecOptions = {}): ChildProcessWithoutNullStreams {
    const cwd = resolve(this.project, options.cwd ?? ".");
    return spawn(program, args, { cwd, env: { ...this.env, PWD: cwd, ...options.env } });
  }

  /** Never use a synchronous spawn for a host: the model answers from this same process. */
  async exec(program: string, args: string[], options: ExecOptions = {}): Promise<Finished> {
    const child = this.spawn(program, args, options);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (chunk) => {
        output[name] += chunk;
      });
    }
    child.stdin.on("error", () => {}); // A program may end without reading its input.
    child.stdin.end(options.input);
    const [exitCode] = await once(child, "close");
    return { exitCode, ...output };
  }

  /** Runs this repository's `agent-handoff`. */
  cli(args: string[], options?: ExecOptions): Promise<Finished> {
    return this.exec("node", [join(REPOSITORY, "bin/agent-handoff.cjs"), ...args], options);
  }

  /** Runs a host headless, in a folder that it trusts. */
  async run(host: Host, prompt: string, options: RunOptions = {}): Promise<HostRun> {
    const { steps, resume, args = [], allow = true, cwd, env } = options;
    const setup = HOST_SETUP[host];
    if (steps) this.model.script(host, steps);
    const earlier = this.model.requests(host).length;
    const words = [...setup.headless, ...(allow ? setup.allow : []), ...args, ...(resume ? setup.resume(resume) : [])];
    const trust = host === "gemini" ? { GEMINI_CLI_TRUST_WORKSPACE: "true" } : {};
    const finished = await this.exec(host, words, { cwd, env: { ...trust, ...env }, input: prompt });
    const sessionId = setup.sessionId.exec(finished.stdout)?.[1];
    if (!sessionId) throw new Error(`${host} started no session (exit ${finished.exitCode}):\n${finished.stderr}`);
    return { ...finished, sessionId, requests: this.model.requests(host).slice(earlier) };
  }

  /** Marks the project as trusted, which Codex needs before it reads `.codex/` there. */
  trustCodexProject(): void {
    const entry = `\n[projects.${JSON.stringify(this.project)}]\ntrust_level = "trusted"\n`;
    const config = join(this.home, ".codex/config.toml");
    if (!this.read(config).includes(entry.trim())) fs.appendFileSync(config, entry);
  }

  /** Trusts every hook that Codex lists now, and returns their number. This edits `~/.codex/config.toml`. */
  async trustCodexHooks(): Promise<number> {
    const server = this.spawn("codex", ["app-server"]);
    server.stderr.resume();
    const [count] = await Promise.all([trustHooks(server, this.project), once(server, "close")]);
    return count;
  }

  dispose(): void {
    this.#stopProcesses();
    if (process.env.AGENT_HANDOFF_KEEP_WORLDS) {
      this.write(join(this.root, "requests.json"), JSON.stringify(this.model.log, null, 2));
      console.error(`Kept ${this.root}`);
    } else {
      fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    }
    this.model.close();
  }

  /** Jobs and tmux servers leave their parents, so find what this world started by the folder that it works in. */
  #stopProcesses(): void {
    for (const pid of fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
      try {
        const isOurs =
          fs.readlinkSync(`/proc/${pid}/ns/net`) === fs.readlinkSync("/proc/self/ns/net") &&
          fs.readlinkSync(`/proc/${pid}/cwd`).startsWith(`${this.root}/`);
        if (isOurs) process.kill(Number(pid), "SIGKILL");
      } catch {
        // It has ended, or it is someone else's.
      }
    }
  }
}

export interface WorldOptions {
  /** The hosts that are installed. Default: all six. */
  hosts?: readonly Host[];
  /** The name of the project's folder. */
  project?: string;
}

async function buildWorld({ hosts = HOSTS, project = "project" }: WorldOptions = {}): Promise<World> {
  const world = new World(project);
  await world.model.listen();
  for (const host of hosts) world.addHost(host);
  return world;
}

/** A world that ends with the current test. */
export async function createWorld(options?: WorldOptions): Promise<World> {
  const world = await buildWorld(options);
  onTestFinished(() => world.dispose());
  return world;
}
