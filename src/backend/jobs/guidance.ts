import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../system/package.ts";

const FOR_EVERY_PERSONA = ["asking from a job", "asking well"];

/** The parts of references/asking.md that a job with this persona is told. A persona that has no part gets the common ones. */
export function personaGuidance(persona: string | undefined): string[] {
  if (!persona) return [];
  const page = readFileSync(join(packageRoot, "references", "asking.md"), "utf8").replaceAll("\r\n", "\n");
  const wanted = [...FOR_EVERY_PERSONA, `as the ${persona.toLowerCase()}`];
  const sections = page.split(/^(?=## )/m).map((section) => section.trim());
  return sections.filter((section) => wanted.some((title) => section.toLowerCase().startsWith(`## ${title}\n`)));
}
