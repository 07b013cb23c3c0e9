import { loadBundle } from "../../bin/loader/bundles.cjs";

export default /** @type {typeof import("./checker.bundle.ts")} */ (loadBundle("api/checker")).remarkCheckState;
