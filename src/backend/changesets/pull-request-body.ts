import { escapeCode, escapeText } from "../../kit/markdown/escape.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { clipBytes, firstFew, oneLine } from "../../system/text.ts";
import type { ChangeSetItem, ChangeSetReview } from "./model.ts";

/** GitHub takes 65,536 characters. Each section is bounded, so a long one cannot push out the unverified work. */
const MOST_SECTION_BYTES = 12_000;

const SECTIONS: [string, ChangeSetItem["standing"][]][] = [
  ["Verified", ["verified", "attested"]],
  ["Not verified", ["unverified", "pending"]],
  ["Assumed", ["assumed"]],
];

export function pullRequestBody(review: ChangeSetReview): string {
  const { id, title, description, github_issue_url: issue, head_commit, items, obstacles } = review;
  const sections = SECTIONS.map(([heading, standings]) =>
    section(heading, items.filter(({ standing }) => standings.includes(standing)).map(itemLine)),
  );
  const parts = [
    clipBytes(asText(description || title), MOST_SECTION_BYTES),
    issue && `Closes ${escapeText(issue)}`,
    ...sections,
    obstacles.length > 0 && section("In the way of approval", obstacles.map(asText)),
    `ChangeSet ${escapeCode(id)}, as checked at ${head_commit}.`,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

/** Redacted first, since escaping could break a secret's pattern. */
function asText(text: string): string {
  return escapeText(redactSecrets(text));
}

function itemLine({ claim, standing, command, note }: ChangeSetItem): string {
  const remark = standing === "pending" ? standing : note;
  const check = command ? `: ${escapeCode(clipBytes(redactSecrets(command), 500))}` : "";
  return `${asText(oneLine(claim, 500))}${check}${remark ? ` (${escapeText(remark)})` : ""}`;
}

function section(heading: string, lines: string[]): string {
  let bytes = 0;
  const fitting = lines.filter((line) => {
    bytes += Buffer.byteLength(line) + "- \n".length;
    return bytes <= MOST_SECTION_BYTES;
  });
  const shown = firstFew(lines, fitting.length);
  return `## ${heading}\n\n${shown.map((line) => `- ${line}`).join("\n") || "Nothing."}`;
}
