import { spawnSync } from "node:child_process";
import nodeModule from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { KitError, messageOf, unlessFailing } from "../../system/errors.ts";
import { uniqueToken } from "../../system/files.ts";
import { importModule, packageRoot } from "../../system/package.ts";
import { readTextFile } from "../../system/text-file.ts";

export type Workflow = (context: unknown) => unknown;

const EXPORT_NAMES = ["default", "workflow", "run"];
let hooksInstalled: Promise<void> | undefined;

/** Runs the file's top level. It loads as an ES module whatever its package.json says, and may borrow our zod. */
export async function loadWorkflow(path: string): Promise<Workflow> {
  const { text, charset } = readTextFile(path);
  if (charset !== "utf8")
    throw new KitError("unreadable", `${path} is UTF-16, which Node cannot run. Save it as UTF-8.`);
  const isModule = path.endsWith(".mjs") || !/^\s*(module\.)?exports\b/m.test(text);
  const ownZod = unlessFailing(() => nodeModule.createRequire(path).resolve("zod"));
  const marks = [uniqueToken(), isModule && "workflow-is-module", !ownZod && "workflow-borrows-zod"];
  hooksInstalled ??= installHooks();
  await hooksInstalled;
  const exported = await importModule(`${pathToFileURL(path)}?${marks.filter(Boolean).join("&")}`).catch((error) => {
    const place = placeOf(error, path) ?? (isModule ? syntaxErrorPlace(text, path) : undefined) ?? path;
    const reason = messageOf(error).replace(/\?\w+&workflow-[\w&-]+/g, "");
    throw new KitError("invalid_input", `Cannot load ${place}: ${reason}. Correct the file.`, { cause: error });
  });
  // CommonJS puts all of its exports under `default`.
  const workflow = [exported, Object(exported).default]
    .flatMap((exports) => EXPORT_NAMES.map((name) => Object(exports)[name]))
    .find((candidate) => typeof candidate === "function");
  if (workflow) return workflow;
  throw new KitError(
    "invalid_input",
    `${path} exports no workflow. Add \`export default async function ({ agent }) { … }\` to it.`,
  );
}

/** "PATH:LINE", if the error passed through the workflow's file. */
export function placeOf(error: unknown, path: string): string | undefined {
  const frames = error instanceof Error ? (error.stack ?? "").split("\n") : [];
  const frame = frames.find((line) => [`${pathToFileURL(path)}?`, `${path}:`].some((name) => line.includes(name)));
  const line = /:(\d+)(?::\d+\)?)?$/.exec(frame ?? "")?.[1];
  return line && `${path}:${line}`;
}

/** A module's SyntaxError does not carry its line; only `node --check` prints it. */
function syntaxErrorPlace(source: string, path: string): string | undefined {
  const { stderr } = spawnSync(process.execPath, ["--input-type=module", "--check"], {
    input: source,
    windowsHide: true,
  });
  const line = /^\[stdin\]:(\d+)/m.exec(String(stderr))?.[1];
  return line && `${path}:${line}`;
}

async function installHooks(): Promise<void> {
  const url = pathToFileURL(join(packageRoot, "src/backend/workflows/module-hooks.mjs")).href;
  // Node 22.15 added `registerHooks`, which is to replace `register`.
  const { registerHooks } = nodeModule as { registerHooks?: (hooks: unknown) => void };
  if (registerHooks) registerHooks(await importModule(url));
  else nodeModule.register(url);
}
