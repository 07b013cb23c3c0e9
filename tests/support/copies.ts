// A set-up that many tests need is made once, and each of them gets a copy of its files.
import { dirname } from "node:path";
import { pack, plainProject, unpack } from "./scratch.ts";

/** `make` gives a project. `settle` mends what a copy holds of the first one's paths. */
export function copiesOf(make, settle = () => {}) {
  let first = null;
  return async () => {
    if (first) {
      const copy = plainProject();
      unpack(first.entries, dirname(copy.root));
      if (first.actor) copy.env.AGENT_HANDOFF_AGENT = first.actor;
      await settle(copy);
      return copy;
    }
    const project = await make();
    const { AGENT_HANDOFF_DB: store, AGENT_HANDOFF_AGENT: actor } = project.env;
    // A PostgreSQL store is not among the files.
    if (!store) first = { entries: pack(dirname(project.root)), actor };
    return project;
  };
}
