// Preloaded into `agent-handoff answer`. After the commit, it next either takes the state files' lock or starts a
// process, and whichever comes first is met with a SIGKILL.
const childProcess = require("node:child_process");
const fs = require("node:fs");

const die = () => process.kill(process.pid, "SIGKILL");

const { spawn } = childProcess;
childProcess.spawn = (program, args, ...rest) =>
  String(args).includes("supervisor") ? die() : spawn(program, args, ...rest);
for (const name of ["mkdirSync", "openSync", "writeFileSync", "linkSync", "symlinkSync"]) {
  const original = fs[name];
  fs[name] = (...args) =>
    args.slice(0, 2).some((path) => String(path).includes("state.lock")) ? die() : original(...args);
}
