// The annotations hold the hand-written declarations to the code.
import { dirname, resolve } from "node:path";
import type { Nodes } from "mdast";
import { checkState as check } from "../kit/check/check-state.ts";
import { messageOfFinding } from "../kit/check/findings.ts";
import { toReport } from "../kit/check/report.ts";
import { Document } from "../kit/markdown/document.ts";
import { findProject } from "../kit/state/find.ts";
import { readOwnHeadings } from "../kit/state/own-headings.ts";
import type * as Declared from "./index.d.ts";
import type DeclaredPlugin from "./remark.d.ts";

export const checkState: typeof Declared.checkState = async (path = ".", options = {}) => {
  const { task, strict, fresh, base, allowMissing } = options;
  return toReport(await check({ path, task, strict, fresh, base, allowMissing }));
};

/** The nodes that hold a line, outermost first. */
function ancestorsAt(node: Nodes, line: number): Nodes[] {
  const child = ("children" in node ? node.children : []).find(
    ({ position }) => position && position.start.line <= line && line <= position.end.line,
  );
  return [node, ...(child ? ancestorsAt(child, line) : [])];
}

/**
 * The check parses the file's text with remark itself, as it must the other three files, so that no plugin in the
 * user's pipeline can make an editor and CI disagree. The given tree says which nodes each finding is about.
 */
export const remarkCheckState: typeof DeclaredPlugin = (options) => async (tree, file) => {
  const path = resolve(file.cwd, file.path ?? "");
  const { root, tasks } = findProject(dirname(path));
  if (!tasks.some(({ files }) => Object.values(files).includes(path))) return;
  const unsaved = new Document(path, String(file).replace(/^\ufeff/, ""), undefined, readOwnHeadings(root));
  const { findings } = await check({ path, fresh: options?.fresh, unsaved });
  for (const finding of findings.filter((candidate) => candidate.path === path)) {
    const { rule, severity, line, column } = finding;
    const message = file.message(messageOfFinding(finding), {
      place: { line, column },
      ancestors: ancestorsAt(tree, line),
      ruleId: rule,
      source: "check-state",
    });
    message.fatal = severity === "note" ? undefined : severity === "error" || options?.strict === true;
  }
};
