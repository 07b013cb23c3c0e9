// What the start hook can say with Node alone, while the dependencies are not installed.
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { packageRoot } = require("./builds.cjs");
const facts = require("./hook-facts.json");

/** @typedef {(typeof facts.hosts)[number]} Host */

/**
 * @param {string[]} argv `EVENT --host NAME`
 * @param {boolean} isPlugin
 */
function announceTask([event, , hostId = "claude"], isPlugin) {
  const host = facts.hosts.find(({ id }) => id === hostId);
  if (!host || event !== "start" || process.env.AGENT_HANDOFF_JOB_ID) return;
  const input = JSON.parse((fs.fstatSync(0).isCharacterDevice() ? "" : fs.readFileSync(0, "utf8")).trim() || "{}");
  const folders = foldersUpFrom(path.resolve(input.cwd ?? "."));
  const [file] = folders.flatMap(stateFilesIn);
  if (!file || (isPlugin && hasInstalledHooks(host, folders))) return;
  const launcher = JSON.stringify(path.join(packageRoot, "bin/agent-handoff.cjs").replaceAll(path.sep, "/"));
  const node = process.env.AGENT_HANDOFF_NODE_OFF_PATH ? JSON.stringify(process.execPath) : "node";
  const text =
    `This project has a saved task, in ${JSON.stringify(file)}. If the user asks to continue, or for that work, ` +
    `first run: ${node} ${launcher} resume\nThat installs its dependencies once. If it prints a set-up command instead, ` +
    "give that to the user, read the state files yourself, and take no [x] in them as checked.";
  fs.writeSync(1, `${host.reply.replace('"TEXT"', () => JSON.stringify(text))}\n`);
}

/**
 * Up to the repository's root. Outside one, state in the home or temporary folder belongs to something else.
 * @param {string} folder
 * @returns {string[]}
 */
function foldersUpFrom(folder) {
  const parent = path.dirname(folder);
  const isLast = [folder, os.homedir(), os.tmpdir()].includes(parent) || fs.existsSync(path.join(folder, ".git"));
  return isLast ? [folder] : [folder, ...foldersUpFrom(parent)];
}

/**
 * @param {string} root
 * @returns {string[]}
 */
function stateFilesIn(root) {
  const tasks = path.join(root, facts.tasksFolder);
  const named = fs.existsSync(tasks) ? fs.readdirSync(tasks).filter((name) => /^\w[\w.-]*$/.test(name)) : [];
  const places = [...facts.places, ...named.map((name) => `${facts.tasksFolder}/${name}`)];
  return places.flatMap((place) => facts.files.map((name) => path.join(root, place, name))).filter(fs.existsSync);
}

/**
 * Those give the whole brief.
 * @param {Host} host
 * @param {string[]} folders
 * @returns {boolean}
 */
function hasInstalledHooks({ home, file }, folders) {
  const moved = home.variable && process.env[home.variable];
  const hostHome = moved ? path.resolve(moved, home.below ?? ".") : path.join(os.homedir(), home.folder);
  return [file.user.replace("{home}", () => hostHome), ...folders.map((folder) => path.join(folder, file.project))]
    .filter(fs.existsSync)
    .some((settings) => /bin\/agent-handoff\.cjs.*?\bhook\b/s.test(fs.readFileSync(settings, "utf8")));
}

module.exports = { announceTask };
