import {
  acceptHandoffRecord,
  closeHandoffRecord,
  createHandoffRecord,
  getHandoffRecord,
  listHandoffRecords,
  rejectHandoffRecord,
} from "../../backend/handoff-records/operations.ts";
import type { Command } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { fields, paragraphs, table } from "./layout.ts";
import { ACTOR_OPTION, handoffText, sendersAccount, statusWord } from "./teams-text.ts";

const create = defineBackendCommand({
  name: "handoff create",
  details: "It carries what the state files say, and is refused while check-state finds errors in them.",
  options: {
    target: { value: "AGENT", required: true, help: "An agent's name or ULID, or a role" },
    task: { value: "REF", help: "Such as CTX-0001 (default: CARRYCTX_TASK, else the one that you have in progress)" },
    summary: { value: "TEXT", help: "What needs doing, or why you hand over" },
    "release-task": { help: "Also give up the team task, so that the receiver can claim it" },
    state: { value: "NAME", help: "The state files to carry (default: the team task's, else the current ones)" },
    force: { help: "Hand over despite errors in the state files; the receiver is told" },
    ...ACTOR_OPTION,
  },
  async run({ options: { target, task, summary, agent, force, state, "release-task": releaseTask }, call }) {
    const input = { target, task, summary, agent, force, releaseTask, stateFiles: state };
    const handoff = await call(createHandoffRecord, input);
    const remarks = [`${handoff.display_id} offers ${handoff.task} to ${handoff.target}.`];
    if (handoff.task_owner) {
      remarks.push(
        `${handoff.task_owner} still owns it. To let it be claimed: agent-handoff task release ${handoff.task}`,
      );
    }
    return { json: handoff, text: handoff.display_id, remarks };
  },
});

const list = defineBackendCommand({
  name: "handoff list",
  options: {
    status: { value: "STATUS", help: "pending (or open), the default; accepted; declined (or rejected); closed" },
    all: { help: "Every status" },
    "for-agent": { value: "AGENT", help: "Only those that reach this name, ULID or role" },
    ...ACTOR_OPTION,
  },
  async run({ options: { status, all, "for-agent": forAgent }, call }) {
    const handoffs = await call(listHandoffRecords, { status, all, forAgent });
    const rows = handoffs.map((handoff) => {
      const { display_id, task, source, target, summary, task_title } = handoff;
      return [display_id, statusWord(handoff), task, source, target, summary ?? task_title];
    });
    const none = all ? "No handoffs." : `No ${status ?? "pending"} handoffs.`;
    return { json: handoffs, text: table(["HANDOFF", "STATUS", "TASK", "FROM", "TO", "SUMMARY"], rows, none) };
  },
});

const show = defineBackendCommand({
  name: "handoff show",
  usage: "<REF>",
  options: ACTOR_OPTION,
  async run({ args: [reference = ""], call }) {
    const handoff = await call(getHandoffRecord, { handoff: reference });
    return { json: handoff, text: handoffText(handoff) };
  },
});

const accept = defineBackendCommand({
  name: "handoff accept",
  usage: "<REF>",
  details: "Then prints the brief, with each claim checked against your own working tree.",
  options: {
    "claim-task": { help: "Also claim its team task; if that fails, the handoff record stays pending" },
    ...ACTOR_OPTION,
  },
  async run({ args: [reference = ""], options: { agent, "claim-task": claimTask }, call }) {
    const accepted = await call(acceptHandoffRecord, { handoff: reference, agent, claimTask });
    const { carried: _carried, brief, differs, warnings, ...handoff } = accepted;
    const { display_id, decided_by, source, task } = handoff;
    const head = [
      `${decided_by} accepted ${display_id} from ${source}${claimTask ? `, and now owns ${task}` : ""}.`,
      fields({ Task: `${task} ${handoff.task_title}`, Summary: handoff.summary, Warning: warnings.join("\n") }),
    ];
    const text = paragraphs(head.join("\n"), brief?.trimEnd(), differs && sendersAccount(accepted));
    return { json: { ...handoff, brief: brief ?? null, warnings }, text };
  },
});

const reject = defineBackendCommand({
  name: "handoff reject",
  usage: "<REF>",
  options: { reason: { value: "TEXT", help: "Why; it is kept for the sender" }, ...ACTOR_OPTION },
  async run({ args: [reference = ""], options: { reason, agent }, call }) {
    const handoff = await call(rejectHandoffRecord, { handoff: reference, reason, agent });
    return { json: handoff, text: `${handoff.decided_by} rejected ${handoff.display_id}.` };
  },
});

const close = defineBackendCommand({
  name: "handoff close",
  usage: "<REF>",
  options: ACTOR_OPTION,
  async run({ args: [reference = ""], options: { agent }, call }) {
    const handoff = await call(closeHandoffRecord, { handoff: reference, agent });
    return { json: handoff, text: `Closed ${handoff.display_id}.` };
  },
});

export const HANDOFF_COMMANDS: Command[] = [create, list, show, accept, reject, close];
