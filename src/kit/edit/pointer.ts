// The lines that the kit adds, once, to files that are the project's own.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type FileWrite, followLinks } from "../../system/files.ts";
import { encodeText, lineEndOf, PLAIN_UTF8, readTextFile } from "../../system/text-file.ts";
import { FILE_NAMES } from "../state/find.ts";

const START = "<!-- agent-handoff-kit:start -->";

/** Codex shows its model only a skill's name, so this pointer is what makes "resume" work there. */
const POINTER = `${START}

Long tasks here keep their state in \`TASK_STATE.md\` and \`HANDOFF.md\`, or under \`.handoff/\`. When asked to resume,
checkpoint or hand off (继续, 接手, 恢复, 保存检查点, 交接), use the agent-handoff-kit skill, starting with its \`resume\`
command. Without it, read those files first. \`[~]\` is written and \`[?]\` assumed. Never type \`[x]\`: only a recorded pass earns it.

<!-- agent-handoff-kit:end -->
`;

/** GitHub and GitLab fold such a file in a pull request. */
const FOLDED = "linguist-generated=true gitlab-generated=true";

/** Adds the pointer to AGENTS.md, and to CLAUDE.md if there is one. */
export function pointerWrites(root: string): FileWrite[] {
  const [agents, claude] = [join(root, "AGENTS.md"), join(root, "CLAUDE.md")];
  const isSeparateFile = existsSync(claude) && followLinks(claude) !== followLinks(agents);
  return (isSeparateFile ? [agents, claude] : [agents]).flatMap((path) => appended(path, POINTER, START, "\n"));
}

/** A project that names the log in its attributes has made its own choice. */
export function foldLog(root: string): FileWrite[] {
  return appended(join(root, ".gitattributes"), `${FILE_NAMES.evidence} ${FOLDED}\n`, FILE_NAMES.evidence);
}

/** An archive's summary stays open, and says what its four files do. */
export function foldArchives(root: string): FileWrite[] {
  const initials = Object.values(FILE_NAMES).map((name) => name[0]);
  return appended(
    join(root, ".handoff/.gitattributes"),
    `archive/*/[${initials.join("")}]*.md ${FOLDED}\n`,
    "archive/",
  );
}

/** Nothing, if the file already holds `mark`. */
function appended(path: string, addition: string, mark: string, gap = ""): FileWrite[] {
  const { text, ...encoding } = existsSync(path) ? readTextFile(path) : { text: "", ...PLAIN_UTF8 };
  if (text.includes(mark)) return [];
  const lead = text === "" ? "" : /[\r\n]$/.test(text) ? gap : `\n${gap}`;
  return [{ path, content: encodeText(text + (lead + addition).replaceAll("\n", lineEndOf(text)), encoding) }];
}
