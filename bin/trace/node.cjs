// Loaded into each Node process and thread of a check, to note what it touches. It must change nothing that the check
// can see: it prints nothing, throws nothing, keeps no descriptor open, and takes itself out of NODE_OPTIONS.
const childProcess = require("node:child_process");
const fs = require("node:fs");
const net = require("node:net");
const { delimiter, join, resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const threads = require("node:worker_threads");
const { FOLDERS_VARIABLE, keepingHooks, requireFlag, withNodeHook } = require("./inject.cjs");

// Taken now, since tests replace these with fakes.
const { openSync, writeSync, closeSync, constants } = fs;
const { stringify } = JSON;
const currentFolder = process.cwd.bind(process);

const folders = process.env[FOLDERS_VARIABLE]?.split(delimiter) ?? [];
const noted = new Set();
let hasJestIndex = false;

/** @param {import("../../src/proof/trace/records.ts").TraceRecord} record */
function note(...record) {
  const line = `${stringify(record)}\n`;
  if (noted.has(line)) return;
  noted.add(line);
  for (const folder of folders) {
    try {
      const log = openSync(join(folder, "log"), constants.O_WRONLY | constants.O_APPEND);
      writeSync(log, line);
      closeSync(log);
    } catch {
      // The trace is over, and this process outlived it.
    }
  }
}

/** The files on the call stack, innermost first, without Node's own and this one. */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.stackTraceLimit = 12;
    Error.prepareStackTrace = (_, sites) => sites.map((site) => site.getFileName());
    const files = /** @type {(string | null)[]} */ (/** @type {unknown} */ (new Error().stack));
    return files.flatMap((file) => (file && !file.startsWith("node:") && file !== __filename ? [file] : []));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

function isOwnCall() {
  return callers()[0]?.includes("node_modules") === false;
}

/** With a cold cache jest reads every file to index it, and reads again those that it runs. */
function isJestIndexing() {
  return hasJestIndex && callers().some((file) => file.includes("jest-haste-map"));
}

/** @param {unknown} target */
function absolute(target) {
  return resolve(currentFolder(), Object(target).href ? fileURLToPath(String(target)) : String(target));
}

/** @param {"read" | "write" | "list" | "copy"} kind @param {unknown} target */
function notePath(kind, target) {
  if (typeof target !== "string" && !Buffer.isBuffer(target) && !Object(target).href) return;
  const path = absolute(target);
  hasJestIndex ||= path.includes("jest-haste-map");
  if (kind === "list") note(isOwnCall() ? "list" : "walk", path);
  else if (path.includes("node_modules") || !isJestIndexing()) note(kind, path);
}

/** @param {unknown[]} args */
function noteOpen([path, flags]) {
  const writing = constants.O_WRONLY | constants.O_TRUNC | constants.O_APPEND;
  const isWrite = typeof flags === "number" ? flags & writing : typeof flags === "string" && /[wa]/.test(flags);
  notePath(isWrite ? "write" : "read", path);
}

/**
 * Lets `look` see, and alter, the arguments of each call. A proxy keeps the function's name and properties.
 * @param {object} owner @param {string} name @param {(args: unknown[]) => void} look
 */
function watch(owner, name, look) {
  const original = Reflect.get(owner, name);
  if (typeof original !== "function") return;
  /** @param {unknown[]} args */
  const seen = (args) => {
    try {
      look(args);
    } catch {
      // Bad arguments are for the real function to refuse.
    }
    return args;
  };
  const proxy = new Proxy(original, {
    apply: (target, self, args) => Reflect.apply(target, self, seen(args)),
    construct: (target, args, newTarget) => Reflect.construct(target, seen(args), newTarget),
  });
  Reflect.set(owner, name, proxy);
}

function watchFiles() {
  /** @type {Record<string, ("read" | "write" | "list" | "copy")[]>} What each function does to its first arguments. */
  const uses = {
    readFile: ["read"],
    openAsBlob: ["read"],
    exists: ["read"],
    access: ["read"],
    writeFile: ["write"],
    appendFile: ["write"],
    copyFile: ["read", "write"],
    cp: ["copy", "write"],
    rename: ["write", "write"],
    readdir: ["list"],
    opendir: ["list"],
  };
  for (const [owner, suffix] of /** @type {const} */ ([
    [fs, ""],
    [fs, "Sync"],
    [fs.promises, ""],
  ])) {
    watch(owner, `open${suffix}`, noteOpen);
    // Libraries look at every file on their way to a few.
    watch(
      owner,
      `stat${suffix}`,
      ([path]) => !String(path).includes("node_modules") && isOwnCall() && notePath("read", path),
    );
    for (const [name, kinds] of Object.entries(uses)) {
      watch(owner, name + suffix, (args) => {
        for (const [index, kind] of kinds.entries()) notePath(kind, args[index]);
      });
    }
  }
}

/** What Node looks for, or reads, without going through `fs`. */
function watchNativeReads() {
  watch(process, "loadEnvFile", ([path]) => notePath("read", path ?? ".env"));
  watch(process, "binding", ([name]) => name === "fs" && note("unseen", "process.binding"));
  watch(require("node:module"), "_findPath", ([request, from]) => {
    const path = resolve(String(Object(from)[0]), String(request));
    if (/^\.\.?\//.test(String(request)) && !path.includes("node_modules")) note("sought", path);
  });
  // Loading node:sqlite in order to watch it would print a warning, so this sees it join the list of what is loaded.
  const seeing = new Proxy(Array.prototype, {
    set(target, key, name, list) {
      if (/^NativeModule (?:sqlite|wasi)$/.test(String(name))) note("unseen", String(name).replace(/.* /, "node:"));
      return Reflect.set(target, key, name, list);
    },
  });
  Reflect.setPrototypeOf(Reflect.get(process, "moduleLoadList") ?? [], seeing);
}

/**
 * A child gets the hooks only with the rest of this environment: one built from nothing stays as it was built.
 * @param {string[]} words @param {NodeJS.ProcessEnv} env @param {string | URL} [cwd]
 */
function launch(words, env, cwd) {
  const inherits = Boolean(env[FOLDERS_VARIABLE]);
  const hooked = inherits ? withNodeHook(env, words, __filename) : env;
  const isScript = words.length === 3 && words[1] === "-c" && /(?:^|\/)(?:ba|da|z)?sh$/.test(words[0] ?? "");
  const kept = isScript ? [...words.slice(0, 2), keepingHooks(words[2] ?? "", env, __filename)] : words;
  const hasNodeHook = hooked.NODE_OPTIONS?.includes(requireFlag(__filename)) ?? false;
  const hasPythonHook = folders.every((folder) => env.PYTHONPATH?.includes(folder));
  if (!isJestIndexing()) note("launch", kept, hasNodeHook, hasPythonHook, absolute(cwd ?? ""));
  return { words: kept, env: hooked };
}

function watchChildren() {
  watch(childProcess.ChildProcess.prototype, "spawn", ([argument]) => {
    const options = /** @type {{ file: string, args: string[], envPairs: string[], cwd?: string }} */ (argument);
    const given = Object.fromEntries(options.envPairs.map((pair) => pair.split(/(?<!^)=(.*)/s, 2)));
    const { words, env } = launch([options.file, ...options.args.slice(1)], given, options.cwd);
    options.args = [...options.args.slice(0, 1), ...words.slice(1)];
    if (env !== given) options.envPairs = Object.entries(env).map((pair) => pair.join("="));
  });
  for (const name of ["spawnSync", "execFileSync", "execSync"]) {
    watch(childProcess, name, (args) => {
      const at = Array.isArray(args[1]) || (args[1] == null && args.length > 2) ? 2 : 1;
      const options = /** @type {import("node:child_process").SpawnSyncOptions} */ (args[at] ?? {});
      const words = [args[0], ...(Array.isArray(args[1]) ? args[1] : [])].map(String);
      // Noted as `shell`, since a script that is given in pieces cannot be altered safely.
      const isScript = name === "execSync" || options.shell;
      const { env } = launch(
        isScript ? ["shell", "-c", words.join(" ")] : words,
        options.env ?? process.env,
        options.cwd,
      );
      if (typeof options === "object") args[at] = { ...options, env };
    });
  }
  watch(threads, "Worker", (args) => {
    const options = /** @type {import("node:worker_threads").WorkerOptions} */ (args[1] ?? {});
    // Without these two, a thread inherits this one's options.
    if (!options.env && !options.execArgv) return;
    if (typeof options.env === "symbol") return options.execArgv && note("unseen", "a worker thread");
    args[1] = { ...options, env: launch(["node", ...(options.execArgv ?? [])], options.env ?? process.env).env };
  });
  watch(process, "execve", ([file]) => note("unseen", String(file)));
  watch(process, "dlopen", ([, file]) => note("addon", String(file)));
}

function watchNetwork() {
  watch(net.Server.prototype, "listen", ([address]) => {
    if (typeof address !== "string" || /^\d+$/.test(address)) note("listen");
  });
  watch(net.Socket.prototype, "connect", (args) => {
    const [address] = args.flat();
    if (typeof address === "number" || Object(address).port) note("connect");
  });
}

function hide() {
  const flag = requireFlag(__filename);
  const options = process.env.NODE_OPTIONS;
  if (options === flag) delete process.env.NODE_OPTIONS;
  else if (options) process.env.NODE_OPTIONS = options.replaceAll(`${flag} `, "").replaceAll(flag, "");
}

if (folders.length > 0) {
  note("start", "node", process.argv[1] ?? "");
  watchFiles();
  watchNativeReads();
  watchChildren();
  watchNetwork();
  require("node:module").syncBuiltinESMExports();
  hide();
}
