/** A stand-in for Herdr's CLI, after its documentation. It logs each call and answers from a table. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addProgram } from "../transcripts/fixtures.ts";

export const SOURCE_PANE = "w5:p1";

/** `answers` maps two words to a result, or to a list of results and error codes, whose last entry repeats. */
export function standInHerdr(project, pane = {}, answers = {}) {
  const all = {
    "pane get": { pane: { pane_id: SOURCE_PANE, workspace_id: "w5", cwd: project.root, ...pane } },
    "pane split": { pane: { pane_id: "w5:p2" } },
    "tab create": { tab: { tab_id: "w5:t2" }, root_pane: { pane_id: "w5:p3" } },
    ...answers,
  };
  const base = join(project.home, "herdr");
  for (const [words, answer] of Object.entries(all)) {
    for (const [index, entry] of [answer].flat().entries()) {
      const body =
        typeof entry === "string" ? { error: { code: entry, message: `it says ${entry}` } } : { result: entry };
      writeFileSync(`${base} ${words} ${index}`, `${JSON.stringify(body)}\n`);
    }
  }
  addProgram(
    project,
    "herdr",
    `base="${base} $1 $2"; count=0; answer='{"result":{}}'
{ printf '%s\\0' "$@"; printf '\\1'; } >> "${base}.log"
[ -f "$base.count" ] && read -r count < "$base.count"
[ -f "$base $count" ] && read -r answer < "$base $count"
[ -f "$base $((count + 1))" ] && echo $((count + 1)) > "$base.count"
case $answer in '{"error'*) printf '%s\\n' "$answer" >&2; exit 1;; esac
printf '%s\\n' "$answer"`,
  );
  const calls = () => {
    const log = existsSync(`${base}.log`) ? readFileSync(`${base}.log`, "utf8") : "";
    return log
      .split("\x01")
      .slice(0, -1)
      .map((call) => call.split("\0").slice(0, -1));
  };
  return { calls, verbs: () => calls().map((call) => call.slice(0, 2).join(" ")) };
}
