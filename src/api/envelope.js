import { loadBundle } from "../../bin/loader/bundles.cjs";

export const { signHandoff, SvidVerificationError, verifyHandoff } =
  /** @type {typeof import("./envelope.bundle.ts")} */ (loadBundle("api/envelope"));
