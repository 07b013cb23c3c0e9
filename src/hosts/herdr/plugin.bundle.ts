// What Herdr runs for the two keys. An action has no terminal, so it opens a popup for the picker. A popup takes all
// input while it is open, so it leaves the opening to a third process: the new agent may have a question for the user.
import { spawn } from "node:child_process";
import { exitCodeOf, KitError, toKitError } from "../../system/errors.ts";
import { launcherPath } from "../../system/package.ts";
import { printable } from "../../system/text.ts";
import { parseFields, stringOf } from "../fields.ts";
import { askHerdr, herdr } from "../panes/herdr-client.ts";
import { type Layout, readPane } from "../panes/herdr-panes.ts";
import { chooseAmong, type SessionChoice } from "../transcripts/choose-session.ts";
import { sessionsNamed, sessionsOfFolder } from "../transcripts/find-sessions.ts";
import { isCancelled, step } from "../transcripts/step.ts";
import { hasReader } from "../transcripts/stores.ts";
import type { Session } from "../transcripts/types.ts";
import { prepareHandover } from "../transfer/handover.ts";
import { herdrPlace } from "../transfer/herdr-place.ts";
import { targetNamed } from "../transfer/targets.ts";
import { askForTarget, openIn } from "../transfer/transfer.ts";
import { PLUGIN_ID, PLUGIN_PROGRAM } from "./manifest.ts";

/** Handed from each process to the next. */
interface Order {
  layout: Layout;
  pane: string;
  cwd: string;
  sessions: Session[];
  to?: string;
}

const ORDER_VARIABLE = "AGENT_HANDOFF_HERDR_ORDER";
const MOST_CANDIDATES = 15;

export async function main([stage]: string[], env: NodeJS.ProcessEnv = process.env): Promise<number> {
  try {
    const order = env[ORDER_VARIABLE];
    if (stage === "split" || stage === "tab") await openPicker(stage, env);
    else if (stage === "pick" && order) await pick(JSON.parse(order), env);
    else if (stage === "open" && order) await open(JSON.parse(order), env);
    else throw new KitError("usage", "Only Herdr runs this program. Use `agent-handoff transfer`.");
    return 0;
  } catch (thrown) {
    const error = toKitError(thrown);
    if (isCancelled(error)) return 0;
    const message = printable(error.message);
    process.stderr.write(`${message}\n`);
    if (env.HERDR_PLUGIN_ID) await askHerdr(["notification", "show", "Handoff failed", "--body", message], env);
    return exitCodeOf(error);
  }
}

function searchIn(cwd: string, env: NodeJS.ProcessEnv): SessionChoice {
  return { cwd, env, remark: (text) => process.stderr.write(`${printable(text)}\n`) };
}

async function openPicker(layout: Layout, env: NodeJS.ProcessEnv): Promise<void> {
  const pane = stringOf(parseFields(env.HERDR_PLUGIN_CONTEXT_JSON ?? "")?.focused_pane_id) || (env.HERDR_PANE_ID ?? "");
  const order = await step("find the session", async (): Promise<Order> => {
    const { agent, session, cwd } = await readPane(pane, env);
    if (!agent) throw new KitError("not_found", `No agent runs in ${pane}. Press the key in an agent's pane.`);
    const search = { ...searchIn(cwd, env), from: agent };
    const guessed = !session && hasReader(agent) ? await sessionsOfFolder(search) : [];
    const sessions = session ? await sessionsNamed(session, search) : guessed.slice(0, MOST_CANDIDATES);
    if (sessions.length > 0) return { layout, pane, cwd, sessions };
    throw new KitError(
      "not_found",
      `Herdr names no session for ${pane}. Run \`herdr integration install ${agent}\` if it has one, and restart the agent.`,
    );
  });
  const picker = [
    "--plugin",
    PLUGIN_ID,
    "--entrypoint",
    "picker",
    "--env",
    `${ORDER_VARIABLE}=${JSON.stringify(order)}`,
  ];
  await step("open the picker", () => herdr(["plugin", "pane", "open", ...picker], env));
}

async function pick(order: Order, env: NodeJS.ProcessEnv): Promise<void> {
  const pickers = await import("../transfer/pickers.bundle.ts");
  const search = { ...searchIn(order.cwd, env), pickers };
  const session = await chooseAmong(order.sessions, search);
  const to = await askForTarget(session, herdrPlace(order.layout, order.pane, env).label, search);
  const next = { ...env, [ORDER_VARIABLE]: JSON.stringify({ ...order, sessions: [session], to }) };
  spawn(process.execPath, [launcherPath(PLUGIN_PROGRAM), "open"], {
    env: next,
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  }).unref();
}

async function open({ layout, pane, cwd, sessions, to = "" }: Order, env: NodeJS.ProcessEnv): Promise<void> {
  const search = searchIn(cwd, env);
  const session = await chooseAmong(sessions, search);
  const target = targetNamed(to, env);
  const handover = await step("read the whole session", () => prepareHandover(session, { ...search, isDryRun: false }));
  await openIn(herdrPlace(layout, pane, env), target, handover);
}
