import { loadBundle } from "../../bin/loader/bundles.cjs";

export const { createHandoffContext, deserializeContext, serializeContext } =
  /** @type {typeof import("./handoff-context.bundle.ts")} */ (loadBundle("api/handoff-context"));
