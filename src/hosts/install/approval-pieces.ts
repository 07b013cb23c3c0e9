// Lets Claude Code keep the state files without asking each time. Nothing here can run a command.
import { commandLine, type Installation } from "./launcher.ts";
import type { Piece } from "./pieces.ts";
import { locate } from "./scope.ts";

/** `attest` is missing because it makes an `[x]` from someone's word, which is worth a question. */
const STATE_COMMANDS = ["resume", "init", "add", "done", "drop", "decide", "note", "checkpoint"];

export function approvalPieces(target: Installation): Piece[] {
  const { host, scope, runtime } = target;
  // A project's settings are shared, and each person decides this alone. The characters have a meaning in a rule.
  if (host.id !== "claude" || scope.project || /[()*]/.test(runtime)) return [];
  const checkState = commandLine(target, undefined, "check-state");
  const rules = [
    ...STATE_COMMANDS.map((name) => `Bash(${commandLine(target)} ${name} *)`),
    // No wildcard for these: `handoff` has backend commands below it, and `check-state` has `--rerun`.
    ...[`${commandLine(target)} handoff`, checkState, `${checkState} --strict`].map((line) => `Bash(${line})`),
    ...(runtime.startsWith("/") ? [`Read(/${runtime}/references/**)`] : []),
  ];
  const path = locate(host.hooks.file, host, scope);
  return rules.map((rule) => ({
    kind: "json-item",
    what: "approvals",
    path,
    at: ["permissions", "allow"],
    value: rule,
    signature: rule,
  }));
}
