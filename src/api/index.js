import { loadBundle } from "../../bin/loader/bundles.cjs";

export const { checkState } = /** @type {typeof import("./checker.bundle.ts")} */ (loadBundle("api/checker"));
