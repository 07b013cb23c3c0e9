import { hostHome as homeOf } from "../locations.ts";
import { findHost, type HostId } from "../table.ts";

export function hostHome(id: HostId, env: NodeJS.ProcessEnv): string {
  const host = findHost(id);
  if (!host) throw new Error(`The host table has no row for ${id}.`);
  return homeOf(host, env);
}
