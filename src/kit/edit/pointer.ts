// Codex shows its model only a skill's name, so this pointer is what makes "resume" work there.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type FileWrite, followLinks } from "../../system/files.ts";
import { encodeText, lineEndOf, PLAIN_UTF8, readTextFile } from "../../system/text-file.ts";

const START = "<!-- agent-handoff-kit:start -->";

const POINTER = `${START}

Long tasks here keep their state in \`TASK_STATE.md\` and \`HANDOFF.md\`, or under \`.handoff/\`. When asked to resume,
checkpoint or hand off (继续, 接手, 恢复, 保存检查点, 交接), use the agent-handoff-kit skill, starting with its \`resume\`
command. Without the skill, read those files first. Never type \`[x]\`: only a recorded, passing run earns it.

<!-- agent-handoff-kit:end -->
`;

/** Adds the pointer to AGENTS.md, and to CLAUDE.md if there is one, unless it is already there. */
export function pointerWrites(root: string): FileWrite[] {
  const [agents, claude] = [join(root, "AGENTS.md"), join(root, "CLAUDE.md")];
  const isSeparateFile = existsSync(claude) && followLinks(claude) !== followLinks(agents);
  return (isSeparateFile ? [agents, claude] : [agents]).flatMap((path) => {
    const { text, ...encoding } = existsSync(path) ? readTextFile(path) : { text: "", ...PLAIN_UTF8 };
    if (text.includes(START)) return [];
    const gap = text === "" ? "" : /[\r\n]$/.test(text) ? "\n" : "\n\n";
    return [{ path, content: encodeText(text + (gap + POINTER).replaceAll("\n", lineEndOf(text)), encoding) }];
  });
}
