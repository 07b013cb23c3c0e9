import { join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { uniqueToken, writeFileAtomic } from "../../system/files.ts";
import { findProgram, isBatchFile } from "../../system/find-program.ts";
import { AGENT_KINDS, type AgentKind, agentKind } from "../agent-kinds.ts";
import type { Handover } from "./handover.ts";
import { openTransfersFolder } from "./transcript-copy.ts";

export interface Successor {
  kind: AgentKind;
  program: string;
}

/** No agent is started to find this out. */
export function installedTargets(env: NodeJS.ProcessEnv): Successor[] {
  return AGENT_KINDS.flatMap((kind) => {
    const program = findProgram(kind.programs, env);
    return program ? { kind, program } : [];
  });
}

export function targetNamed(id: string, env: NodeJS.ProcessEnv): Successor {
  const kind = agentKind(id);
  const program = findProgram(kind.programs, env);
  if (program) return { kind, program };
  throw new KitError(
    "not_found",
    `${kind.name} is not installed: ${kind.programs[0]} is not on the PATH. ${advice(env)}`,
  );
}

export function noTargetNamed(env: NodeJS.ProcessEnv): KitError {
  return new KitError("usage", `No agent was named to take over. ${advice(env)}`);
}

function advice(env: NodeJS.ProcessEnv): string {
  const ids = installedTargets(env).map(({ kind }) => kind.id);
  return ids.length > 0 ? `Give --to one of: ${ids.join(", ")}.` : "Install an agent, and name it with --to.";
}

export interface Start {
  /** The agent keeps the user's own approval settings: nothing here switches them off. */
  args: string[];
  /** For an agent that takes no first prompt: the one line that the user pastes into it. */
  paste?: string;
}

export function planStart({ kind, program }: Successor, { prompt, root }: Handover): Start {
  if (kind.promptArgs && !isBatchFile(program)) return { args: [...kind.promptArgs, prompt] };
  const file = join(openTransfersFolder(root), `prompt-${uniqueToken()}.md`);
  writeFileAtomic(file, `${prompt}\n`, 0o600);
  const pointer = `You are taking over a session. Read all of ${file} and do as it says.`;
  return kind.promptArgs ? { args: [...kind.promptArgs, pointer] } : { args: [], paste: pointer };
}
