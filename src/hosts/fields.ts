// Hosts change their formats often, so a field of an unexpected type reads as empty instead of throwing.

export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Fields) : {};
}

export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

export function stringOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function numberOf(value: unknown): number | undefined {
  return typeof value === "number" ? value : undefined;
}

export function timeOf(value: unknown): number | undefined {
  return numberOf(value) ?? (Date.parse(stringOf(value)) || undefined);
}

/** The number that the pattern's first group matches. */
export function numberIn(text: string, pattern: RegExp): number | undefined {
  const digits = pattern.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function parseFields(json: string): Fields | undefined {
  try {
    return fieldsOf(JSON.parse(json));
  } catch {
    return undefined;
  }
}

/** The text of a message, given as a string or as a list of parts. A picture leaves a mark in its place. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  return listOf(content).map(partText).filter(Boolean).join("\n");
}

function partText(part: Fields): string {
  if (typeof part.text === "string") return part.thought ? "" : part.text;
  const isAttachment = /image|document|audio|^file$/i.test(stringOf(part.type)) || part.inlineData || part.fileData;
  return isAttachment ? "[An attachment was here. It is not carried over.]" : "";
}

/** One `name: value` for each field. Strings stay unescaped, so that they can be read and searched for secrets. */
export function describeFields(value: unknown): string {
  if (typeof value === "string") return value;
  if (typeof value !== "object" || value === null) return String(value ?? "");
  const entries = Object.entries(value).map(([name, field]) => {
    const text = describeFields(field);
    return `${name}:${text.includes("\n") || typeof field === "object" ? "\n" : " "}${text}`;
  });
  return entries.join("\n");
}
