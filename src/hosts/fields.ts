// Hosts change their formats often, so a field that is missing or of an unexpected type reads as empty.

import { existsSync, readFileSync } from "node:fs";
import { unlessFailing } from "../system/errors.ts";

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** `path` is dotted, or a list of keys that may hold dots themselves. */
export function field(value: unknown, path: string | readonly string[]): unknown {
  const keys = typeof path === "string" ? path.split(".") : path;
  return keys.reduce(
    (parent, key) => (typeof parent === "object" && parent ? Reflect.get(parent, key) : undefined),
    value,
  );
}

export function textAt(value: unknown, path: string | readonly string[]): string {
  return stringOf(field(value, path));
}

/** The total of the counts at these paths. */
export function countAt(value: unknown, ...paths: string[]): number {
  return paths.reduce((total, path) => total + Math.max(0, numberOf(field(value, path)) ?? 0), 0);
}

/** The items of a list, or the values of an object. */
export function itemsAt(value: unknown, path: string): unknown[] {
  const found = field(value, path);
  return typeof found === "object" && found ? Object.values(found) : [];
}

export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

export function stringOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function numberOf(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) ? value : undefined;
}

export function timeOf(value: unknown): number | undefined {
  return numberOf(value) ?? (Date.parse(stringOf(value)) || undefined);
}

/** The number that the pattern's first group matches. */
export function numberIn(text: string, pattern: RegExp): number | undefined {
  const digits = pattern.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function parseJson(json: string): unknown {
  return unlessFailing(() => JSON.parse(json.trim()));
}

/** Undefined for anything but a JSON object. */
export function parseFields(json: string): Fields | undefined {
  const value = parseJson(json);
  return isFields(value) ? value : undefined;
}

/** Empty if the file is absent or unreadable. */
export function textOfFile(path: string): string {
  // Asking first is quicker than an error, which counts in a hook.
  return (existsSync(path) && unlessFailing(() => readFileSync(path, "utf8"))) || "";
}

export function readFields(path: string): Fields {
  return parseFields(textOfFile(path) || "{}") ?? {};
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
