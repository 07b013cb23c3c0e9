// `install` and `uninstall`, with the steps that Herdr needs around them.
import { constants, copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { KitError, messageOf } from "../../system/errors.ts";
import { writeFileAtomic } from "../../system/files.ts";
import { findProgram } from "../../system/find-program.ts";
import { packageVersion, runtimeCopy } from "../../system/package.ts";
import { shellQuote } from "../../system/text.ts";
import { encodeText, readTextFile } from "../../system/text-file.ts";
import { folderPieces, type InstallOptions, type InstallReport, install } from "../install/install.ts";
import { nodeProgram } from "../install/launcher.ts";
import type { Piece, PieceOf } from "../install/pieces.ts";
import type { InstallStep } from "../install/reconcile.ts";
import { readRecord } from "../install/record.ts";
import type { InstallScope } from "../install/scope.ts";
import { addToToml } from "../install/toml-pieces.ts";
import { type UninstallOptions, uninstall } from "../install/uninstall.ts";
import { userHome, userStateFolder } from "../locations.ts";
import { askHerdr } from "../panes/herdr-client.ts";
import { boundKeys, displaceKey, restoreKeys } from "./keys.ts";
import { actionOf, BINDINGS, bindingText, manifestText, PLUGIN_ID } from "./manifest.ts";

const OWNER = "herdr";
const KEYS = "Herdr keys";
const BUNDLES = ["hosts/herdr/plugin", "hosts/transfer/pickers"];

interface HerdrOptions {
  /** Without it, a plugin that is already there is only upgraded. */
  isAsked: boolean;
  /** Takes keys that are bound. */
  isForced: boolean;
}

interface KeyPlan {
  pieces: Piece[];
  refusals: InstallStep[];
  /** The config without the bindings that --force displaces. */
  freed: string;
  isChanged: boolean;
}

export async function installWithHerdr(options: InstallOptions, herdr: HerdrOptions): Promise<InstallReport> {
  const { scope, isDryRun } = options;
  checkOptions(scope, herdr);
  if (!herdr.isAsked && !isInstalled(scope)) return install(options);
  const config = configPath(scope.env);
  const keys = planKeys(config, herdr);
  const pieces = [...pluginPieces(scope), ...keys.pieces];
  const changes = [...keys.refusals];
  if (keys.isChanged && existsSync(config)) {
    const backup = unusedName(`${config}.backup`);
    changes.push({ action: "added", what: "backup", path: backup, owners: [OWNER] });
    if (!isDryRun) {
      copyFileSync(config, backup, constants.COPYFILE_EXCL);
      editConfig(config, () => keys.freed);
    }
  }
  const report = await install({ ...options, extras: new Map([[OWNER, pieces]]) });
  const steps = herdr.isAsked && !isDryRun ? await activate(scope.env) : [];
  return { ...report, changes: [...report.changes, ...changes], steps: [...report.steps, ...steps] };
}

export async function uninstallWithHerdr(options: UninstallOptions): Promise<InstallStep[]> {
  const { scope, owners, isDryRun } = options;
  if (isDryRun || owners.length > 0 || !isInstalled(scope)) return uninstall(options);
  // Herdr may be gone by now, and our files must go all the same.
  await askHerdr(["plugin", "unlink", PLUGIN_ID], scope.env);
  const changes = await uninstall(options);
  if (existsSync(configPath(scope.env))) editConfig(configPath(scope.env), restoreKeys);
  await askHerdr(["server", "reload-config"], scope.env);
  return changes;
}

function checkOptions({ env, project }: InstallScope, { isAsked, isForced }: HerdrOptions): void {
  if (isForced && !isAsked)
    throw new KitError("usage", "--force only takes keys for Herdr. Add --herdr, or leave it out.");
  if (isAsked && project) throw new KitError("usage", "Herdr's plugins belong to the user. Leave out --project.");
  if (isAsked && !env.HERDR_BIN_PATH && !findProgram(["herdr"], env)) {
    throw new KitError("not_found", "herdr is not on the PATH. Install Herdr 0.7.5 or later, or leave out --herdr.");
  }
}

function isInstalled(scope: InstallScope): boolean {
  return readRecord(scope).entries.some(({ owners }) => owners.includes(OWNER));
}

function configPath(env: NodeJS.ProcessEnv): string {
  const roaming = process.platform === "win32" ? env.APPDATA : undefined;
  return (
    env.HERDR_CONFIG_PATH || join(env.XDG_CONFIG_HOME || roaming || join(userHome(env), ".config"), "herdr/config.toml")
  );
}

function pluginFolder(env: NodeJS.ProcessEnv): string {
  return join(userStateFolder(env), "herdr-plugin");
}

/** The plugin carries its own code, so it outlives the package that installed it. */
function pluginPieces(scope: InstallScope): Piece[] {
  return folderPieces("Herdr plugin", pluginFolder(scope.env), {
    ...runtimeCopy(BUNDLES),
    "package.json": `${JSON.stringify({ name: PLUGIN_ID, version: packageVersion(), private: true })}\n`,
    "herdr-plugin.toml": manifestText(nodeProgram(scope)),
  });
}

function planKeys(path: string, { isAsked, isForced }: HerdrOptions): KeyPlan {
  const config = existsSync(path) ? readTextFile(path).text : "";
  const plan: KeyPlan = { pieces: [], refusals: [], freed: config, isChanged: false };
  for (const binding of BINDINGS) {
    const piece: PieceOf<"toml"> = { kind: "toml", what: KEYS, path, text: bindingText(binding) };
    if (config.replaceAll("\r\n", "\n").includes(piece.text)) plan.pieces.push(piece);
    else if (isAsked) {
      try {
        const bound = boundKeys(plan.freed);
        // The user has given our action a key of their own choosing.
        if (bound.some(({ action }) => action === actionOf(binding))) continue;
        const holder = bound.find(({ key }) => key === binding.key)?.action;
        if (holder !== undefined && !isForced) {
          throw new KitError(
            "refused",
            `${binding.key} is bound to ${holder}. Add --force, or bind ${actionOf(binding)} yourself.`,
          );
        }
        const freed = holder === undefined ? plan.freed : displaceKey(plan.freed, binding.key);
        // This throws if our binding cannot be added, and then the user's must not be displaced.
        addToToml(freed, piece);
        plan.freed = freed;
        plan.pieces.push(piece);
        plan.isChanged = true;
      } catch (error) {
        plan.refusals.push({ action: "left alone", what: KEYS, path, owners: [OWNER], reason: messageOf(error) });
      }
    }
  }
  return plan;
}

function editConfig(path: string, edit: (text: string) => string): void {
  const file = readTextFile(path);
  const text = edit(file.text);
  if (text !== file.text) writeFileAtomic(path, encodeText(text, file));
}

function unusedName(path: string, count = 1): string {
  const name = count === 1 ? path : `${path}-${count}`;
  return existsSync(name) ? unusedName(path, count + 1) : name;
}

/** Returns what is left for the user. */
async function activate(env: NodeJS.ProcessEnv): Promise<string[]> {
  const folder = pluginFolder(env);
  const link = await askHerdr(["plugin", "link", folder], env);
  if (link.error) {
    const next = `With Herdr 0.7.5 or later, run \`herdr plugin link ${shellQuote(folder)}\`.`;
    throw new KitError("failed", `The plugin is written, but Herdr did not link it (${link.error.message}). ${next}`);
  }
  const reload = await askHerdr(["server", "reload-config"], env);
  return [
    ...(reload.error ? ["Herdr did not reload its config. The keys work from its next start."] : []),
    "For each agent that you hand over from, run `herdr integration install KIND`, so that Herdr knows its session.",
  ];
}
