// Who a caller says they are. No imports, since `resume` and the hooks need this too.

export function claimedName(env: NodeJS.ProcessEnv, given?: string): string | undefined {
  return given ?? (env.AGENT_HANDOFF_AGENT || env.CARRYCTX_AGENT || undefined);
}

/** The job that the caller is the agent of. */
export function ownJobId(env: NodeJS.ProcessEnv): string | undefined {
  return env.AGENT_HANDOFF_JOB_ID || undefined;
}
