// Loaded into a check's Node processes, to make vitest and jest also write their results to a file.
const fs = require("node:fs");
const { join } = require("node:path");
const { isMainThread } = require("node:worker_threads");
const { requireFlag } = require("./inject.cjs");

const { AGENT_HANDOFF_REPORTS: folder, AGENT_HANDOFF_UNSEEN: isUnseen, NODE_OPTIONS = "" } = process.env;
const runner = /[\\/](vitest|jest)(?:\.m?js)?$/.exec(process.argv[1] ?? "")?.[1];
const given = process.argv.slice(2).join(" ");

/** A reporter on the command line replaces those of the settings, which may also come from another file. */
function maySetReporters() {
  const settings = fs.readdirSync(".").filter((name) => /^vite(?:st)?\.config\./.test(name));
  const text = settings.map((name) => fs.readFileSync(name, "utf8")).join();
  return /(?:^| )(?:-c|--config|-r|--root)\b/.test(given) || /reporters|outputFile|mergeConfig|from ["']\./.test(text);
}

/** @param {string} file */
function flagsFor(file) {
  if (/--json|--outputFile|--reporter[= ]json|(?:^| )(?:list|bench|--watch\w*|--listTests)\b/.test(given)) return [];
  if (runner === "jest") return ["--json", `--outputFile=${file}`];
  const json = ["--reporter=json", `--outputFile.json=${file}`];
  if (given.includes("--reporter")) return json;
  if (!isUnseen && maySetReporters()) return [];
  return [
    "--reporter=default",
    ...(process.env.GITHUB_ACTIONS === "true" ? ["--reporter=github-actions"] : []),
    ...json,
  ];
}

if (folder && runner && isMainThread) {
  const end = process.argv.includes("--") ? process.argv.indexOf("--") : process.argv.length;
  process.argv.splice(end, 0, ...flagsFor(join(folder, `${runner}-${process.pid}.json`)));
  // A runner that a test starts is no part of the report.
  process.env.NODE_OPTIONS = NODE_OPTIONS.replace(requireFlag(__filename), "").trim();
}

// Codex's sandbox keeps Node from seeing that its output is a socket, so it drops all that it prints. A test file could
// then not report to `node --test`.
if (process.env.CODEX_SANDBOX_NETWORK_DISABLED && isMainThread) {
  for (const stream of [process.stdout, process.stderr].filter((each) => each.constructor.name === "Writable")) {
    stream._write = (chunk, _encoding, done) => {
      fs.writeFileSync(stream.fd, chunk);
      done();
    };
  }
}
