import { prune } from "../../backend/prune/operations.ts";
import { firstFew, plural } from "../../system/text.ts";
import type { Command } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { lines } from "./layout.ts";

const MOST_LISTED = 50;

const pruneCommand = defineBackendCommand({
  name: "prune",
  isLocal: true,
  details: "It keeps whatever is unfinished or exists nowhere else, and says why. State files are never touched.",
  options: {
    "older-than": { value: "DAYS", number: true, help: "Only what ended longer ago than this (default: 30)" },
    "dry-run": { help: "Show what would go, and remove nothing" },
    force: { help: "Also changes that were never applied, and worktrees that hold some" },
  },
  async run({ options: { "older-than": olderThanDays, "dry-run": dryRun, force }, call }) {
    const pruned = await call(prune, { olderThanDays, dryRun, force });
    const { removed, kept } = pruned;
    const counts = [...new Set(removed.map(({ kind }) => kind))].map((kind) =>
      plural(removed.filter((entry) => entry.kind === kind).length, kind),
    );
    const megabytes = (removed.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6).toFixed(1);
    const names = removed.map(({ kind, name }) => `${kind} ${name}`);
    const text = lines(
      removed.length === 0
        ? `Nothing to remove that is older than ${plural(olderThanDays ?? 30, "day")}.`
        : `${dryRun ? "Would remove" : "Removed"} ${counts.join(", ")}, with ${megabytes} MB of files:`,
      ...firstFew(names, MOST_LISTED, ", which --json lists").map((line) => `  ${line}`),
      ...kept.map(({ kind, name, reason }) => `Kept ${kind} ${name}: ${reason}`),
    );
    return { json: pruned, text };
  },
});

export const commands: Command[] = [pruneCommand];
