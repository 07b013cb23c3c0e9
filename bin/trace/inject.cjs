// How a program that is about to start gets the hooks. Used by the kit for the check, and by node.cjs for its children.
const { delimiter } = require("node:path");

/** Lists the folder of each trace in progress: a check may run `verify` itself. */
const FOLDERS_VARIABLE = "AGENT_HANDOFF_TRACE";

/** Under these, Node refuses to load the hook and exits. */
const FORBIDS_HOOK = /--(?:experimental-)?(?:permission|policy)\b/;

/** @param {string} hook */
function requireFlag(hook) {
  return `--require ${JSON.stringify(hook)}`;
}

/**
 * @param {NodeJS.ProcessEnv} env
 * @param {string[]} words The program and its arguments.
 * @param {string} hook
 * @returns {NodeJS.ProcessEnv}
 */
function withNodeHook(env, words, hook) {
  const own = env.NODE_OPTIONS;
  if (own?.includes(requireFlag(hook)) || FORBIDS_HOOK.test(`${own} ${words.join(" ")}`)) return env;
  return { ...env, NODE_OPTIONS: own === undefined ? requireFlag(hook) : `${requireFlag(hook)} ${own}` };
}

/** An assignment where a command begins, with no quoting before it that could make it mere text. */
const ASSIGNMENT = String.raw`^((?:[^'"\\<#\`]*(?:&&|;))?\s*(?:export |env )?(?:\w+=[^\s'"\\]* +)*`;

/**
 * `PYTHONPATH=src pytest` would shut the hook out, so it is put in front of the script's own value.
 * @param {string} script
 * @param {NodeJS.ProcessEnv} env
 * @param {string} hook
 */
function keepingHooks(script, env, hook) {
  const folders = env[FOLDERS_VARIABLE];
  if (!folders || process.platform === "win32" || FORBIDS_HOOK.test(script) || `${hook}${folders}`.includes("'"))
    return script;
  return script
    .replace(new RegExp(`${ASSIGNMENT}NODE_OPTIONS=)`), (start) => `${start}'${requireFlag(hook)} '`)
    .replace(
      new RegExp(String.raw`${ASSIGNMENT}PYTHONPATH=)(?=["']?(?:[\w./]|\$\{?PWD|\$\(pwd))`),
      (start) => `${start}'${folders}${delimiter}'`,
    );
}

module.exports = { FOLDERS_VARIABLE, keepingHooks, requireFlag, withNodeHook };
