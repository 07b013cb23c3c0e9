// Runs a check that has no log behind it, and has the engine judge a pass: for `check-state --prove`, `report` and jobs.
import { type Capture, captureRun, hasPassed } from "../../../proof/capture.ts";
import type { Base } from "../../../proof/change/base.ts";
import { withChange } from "../../../proof/change/change.ts";
import { examine } from "../../../proof/examine.ts";
import type { ProofOptions } from "../../../proof/lab.ts";
import type { Past } from "../../../proof/request.ts";
import { type Trace, traceRun } from "../../../proof/trace/trace.ts";
import type { Verdict } from "../../../proof/verdict.ts";
import type { CommandRequest } from "../../../system/run-command.ts";
import { readCodeAt } from "../code.ts";

/** `isTraced` is the config's `trace`. */
export async function runTraced(
  request: CommandRequest,
  isTraced: boolean | undefined,
): Promise<{ capture: Capture; trace: Trace | undefined }> {
  const { trace, ...capture } =
    isTraced === false ? { ...(await captureRun(request)), trace: undefined } : await traceRun(request, captureRun);
  return { capture, trace };
}

/** A pass whose experiments were cut off was never judged, and so does not count. */
export function interrupted({ result, tests }: Capture): Capture {
  return { tests, result: { ...result, exitCode: 130, ending: "interrupted" } };
}

/** Without a base, it is only run. */
export async function runAndExamine(
  request: CommandRequest & ProofOptions & { trace?: boolean | undefined },
  base: Base | undefined,
  past: Past = {},
): Promise<{ capture: Capture; verdict?: Verdict }> {
  const tree = base && (await readCodeAt(request.cwd));
  const { capture, trace } = await runTraced(request, tree ? request.trace : false);
  if (!tree || !hasPassed(capture)) return { capture };
  const pass = { ...request, capture, trace };
  const verdict = await withChange({ ...pass, tree, base }, (change) => examine(change, pass, past));
  return request.signal?.aborted ? { capture: interrupted(capture) } : { capture, verdict };
}
