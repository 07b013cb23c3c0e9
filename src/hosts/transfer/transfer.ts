import { KitError } from "../../system/errors.ts";
import { plural, shellJoin } from "../../system/text.ts";
import { agentKind } from "../agent-kinds.ts";
import { isOffline } from "../launch/plan.ts";
import type { Layout } from "../panes/herdr-panes.ts";
import { callersIn } from "../transcripts/callers.ts";
import { chooseSession, type SessionChoice } from "../transcripts/choose-session.ts";
import { step } from "../transcripts/step.ts";
import { hasReader } from "../transcripts/stores.ts";
import type { Session } from "../transcripts/types.ts";
import { type Handover, type HandoverOptions, prepareHandover } from "./handover.ts";
import { isInMultiplexer, type Opened, placeBeside, type SuccessorPlace } from "./places.ts";
import { installedTargets, noTargetNamed, type Successor, targetNamed } from "./targets.ts";
import { headlessPlace, terminalPlace } from "./terminal-place.ts";

export type Pickers = typeof import("./pickers.bundle.ts");

interface TransferRequest extends HandoverOptions, SessionChoice {
  to?: string;
  layout?: Layout;
  /** Present when there is a terminal. */
  pickers?: Pickers;
}

export interface Transfer extends Handover, Opened {
  source: Session & { isTested: boolean };
  /** A dry run may have neither. */
  target?: string;
  place?: Pick<SuccessorPlace, "id" | "label">;
}

/** The whole session is read before anything is opened, and the source is only ever read. */
export async function transfer(request: TransferRequest): Promise<Transfer> {
  const { to, isDryRun } = request;
  for (const id of [request.from, to]) if (id !== undefined) agentKind(id);
  const session = await step("find the session", () => chooseSession(request));
  const source = { ...session, isTested: hasReader(session.host) };
  if (!source.isTested) request.remark(`Handing over from ${agentKind(source.host).name} is untested.`);
  const read = (): Promise<Handover> => step("read the whole session", () => prepareHandover(session, request));
  if (isDryRun) return { ...(await read()), source, target: to };

  const place = await step("choose where to open", async () => choosePlace(session, request));
  const target = await step("choose the agent", async () => {
    const chosen = targetNamed(to ?? (await askForTarget(session, place.label, request)), request.env);
    place.check?.(chosen);
    return chosen;
  });
  const handover = await read();
  const opened = await openIn(place, target, handover);
  return { ...handover, ...opened, source, target: target.kind.id, place: { id: place.id, label: place.label } };
}

export function openIn(place: SuccessorPlace, target: Successor, handover: Handover): Promise<Opened> {
  return step(`open ${target.kind.name} in ${place.label}`, () => place.open(target, handover));
}

export async function askForTarget(
  session: Session,
  destination: string,
  request: Pick<TransferRequest, "cwd" | "env" | "task" | "remark" | "pickers">,
): Promise<string> {
  const installed = installedTargets(request.env);
  if (!request.pickers || installed.length === 0) throw noTargetNamed(request.env);
  const measure = (): Promise<Handover> => prepareHandover(session, { ...request, isDryRun: true, remark: () => {} });
  const { lines } = (await step("read the whole session", measure)).transcript;
  const source = `${agentKind(session.host).name} ${session.id.slice(0, 13)}`;
  return request.pickers.pickTarget(`${source} · ${plural(lines, "line")} → ${destination}`, installed);
}

function choosePlace(session: Session, { layout, env, pickers, to }: TransferRequest): SuccessorPlace {
  // Nothing started in there can reach its model, or a multiplexer's socket.
  const isSandboxed = isOffline(env);
  if (!isSandboxed) {
    if (layout) return placeBeside(layout, env);
    if (pickers) return terminalPlace(env, pickers.showPaste);
    if (callersIn(env).length === 0) return headlessPlace(env);
    if (isInMultiplexer(env)) return placeBeside("split", env);
  }
  const words = ["agent-handoff", "transfer", "--from", session.host, "--session", session.id];
  const cause = isSandboxed
    ? "No agent can be started from Codex's sandbox"
    : "An agent's shell has no terminal to give";
  throw new KitError(
    "refused",
    `${cause}. Run this in a terminal: ${shellJoin([...words, ...(to ? ["--to", to] : [])])}`,
  );
}
