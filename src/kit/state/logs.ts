// What differs between the two files of numbered entries.
import { decisionIndexOf } from "./decisions.ts";
import { evidenceLogOf } from "./evidence-log.ts";
import { DECISION_ID, EVIDENCE_ID } from "./ids.ts";

export const LOGS = {
  evidence: { prefix: "E", idPattern: EVIDENCE_ID, indexOf: evidenceLogOf },
  decisions: { prefix: "D", idPattern: DECISION_ID, indexOf: decisionIndexOf },
} as const;

export type LogKind = keyof typeof LOGS;
