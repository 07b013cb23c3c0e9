// The annotations hold the hand-written declarations to the code.
import { dirname, resolve } from "node:path";
import { checkState as check } from "../kit/check/check-state.ts";
import { messageOfFinding } from "../kit/check/findings.ts";
import { toReport } from "../kit/check/report.ts";
import { Document } from "../kit/markdown/document.ts";
import { findProject } from "../kit/state/find.ts";
import type * as Declared from "./index.d.ts";
import type DeclaredPlugin from "./remark.d.ts";

export const checkState: typeof Declared.checkState = async (path = ".", options = {}) => {
  const { task, strict, fresh, base, allowMissing } = options;
  return toReport(await check({ path, task, strict, fresh, base, allowMissing }));
};

export const remarkCheckState: typeof DeclaredPlugin = (options) => async (_tree, file) => {
  const path = resolve(file.cwd, file.path ?? "");
  if (!findProject(dirname(path)).tasks.some(({ files }) => Object.values(files).includes(path))) return;
  const unsaved = new Document(path, String(file).replace(/^\ufeff/, ""));
  const { findings } = await check({ path, fresh: options?.fresh, unsaved });
  for (const finding of findings.filter((candidate) => candidate.path === path)) {
    const { rule, severity, line, column } = finding;
    const message = file.message(messageOfFinding(finding), {
      place: { line, column },
      ruleId: rule,
      source: "check-state",
    });
    message.fatal = severity === "note" ? undefined : severity === "error" || options?.strict === true;
  }
};
