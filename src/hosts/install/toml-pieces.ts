// Appends our table to a user's TOML settings, and takes it out again. The parser only checks each result.

import { parse, TomlError } from "smol-toml";
import { KitError, unlessFailing } from "../../system/errors.ts";
import { lineEndOf } from "../../system/text-file.ts";
import { field, isFields } from "../fields.ts";
import { isSameValue, type PieceOf } from "./pieces.ts";

type TomlPiece = PieceOf<"toml">;

export function parseToml(text: string): Record<string, unknown> {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    // The parser's own message quotes the lines around the error, which may hold a key.
    const place = error instanceof TomlError ? ` on line ${error.line}` : "";
    throw new KitError("invalid_input", `It has a syntax error${place}.`);
  }
}

/** The value that stands in the piece's place, if any. */
export function findInToml(text: string, piece: TomlPiece): unknown {
  const data = parseToml(text);
  if (piece.table) return field(data, piece.table);
  return text.includes(blockOf(text, piece)) ? parseToml(piece.text) : undefined;
}

export function tomlValueOf(piece: TomlPiece): unknown {
  return field(parseToml(piece.text), piece.table ?? []);
}

/** One line end comes first: an empty line after a file that ends in one, and else the end of its last line. */
export function addToToml(text: string, piece: TomlPiece): string {
  const result = text + (text === "" ? "" : lineEndOf(text)) + blockOf(text, piece);
  if (tryParseToml(result)) return result;
  throw new KitError("invalid_input", `It defines ${piece.table?.[0] ?? "a table"} in a form that cannot be added to.`);
}

export function removeFromToml(text: string, piece: TomlPiece): string {
  if (findInToml(text, piece) === undefined) return text;
  const block = blockOf(text, piece);
  const { table } = piece;
  const candidates = [text.replace(lineEndOf(text) + block, ""), text.replace(block, "")];
  if (table) candidates.push(withoutSections(text, table));
  const expected = table && without(parseToml(text), table);
  const result = candidates.find((candidate) => {
    const data = candidate === text ? undefined : tryParseToml(candidate);
    if (!data || !table) return data !== undefined;
    return field(data, table) === undefined && isSameValue(without(data, table), expected);
  });
  if (result !== undefined) return result;
  throw new KitError("invalid_input", `Its entry ${table?.join(".") ?? ""} was rewritten and must be removed by hand.`);
}

function blockOf(text: string, piece: TomlPiece): string {
  return piece.text.replaceAll("\n", lineEndOf(text));
}

/** Drops the table's sections, those below it included. Comments at their ends belong to what follows. */
function withoutSections(text: string, table: string[]): string {
  const header = `[${table.join(".")}`;
  return text
    .split(/^(?=[ \t]*\[)/m)
    .map((section) => {
      const start = section.slice(0, 200).replace(/["' \t]/g, "");
      if (!start.startsWith(`${header}]`) && !start.startsWith(`${header}.`)) return section;
      const lines = section.split(/(?<=\n)/);
      const rest = lines.slice(lines.findLastIndex((line) => !/^\s*(#|$)/.test(line)) + 1);
      return rest.join("").trimStart();
    })
    .join("");
}

/** A table that this leaves empty goes too. */
function without(data: Record<string, unknown>, [key = "", ...below]: string[]): Record<string, unknown> {
  const { [key]: inner, ...others } = data;
  const kept = below.length > 0 && isFields(inner) ? without(inner, below) : {};
  return Object.keys(kept).length > 0 ? { ...others, [key]: kept } : others;
}

export function tryParseToml(text: string): Record<string, unknown> | undefined {
  return unlessFailing(() => parseToml(text));
}
