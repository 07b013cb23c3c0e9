// The commands that write the state files.
import type { Command } from "../frame/command.ts";
import { demo } from "./kit/demo.ts";
import { add, attest, done, drop } from "./kit/items.ts";
import { mergeFile } from "./kit/merge-file.ts";
import { report } from "./kit/report.ts";
import { withoutSecrets } from "./kit/secrets.ts";
import { checkpoint, decide, finish, handoff, init, note } from "./kit/task.ts";
import { verify } from "./kit/verify.ts";

export const commands: Command[] = [
  ...[init, add, done, verify, attest, drop, decide, note, checkpoint, handoff].map(withoutSecrets),
  demo,
  report,
  finish,
  mergeFile,
];
