import type { Operation } from "../operations/operation.ts";

export const JOB_OPERATIONS: Operation[] = [];
