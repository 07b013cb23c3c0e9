// Puts one piece in place or takes it out, in the drafts. What is the user's is refused with a KitError.
import { KitError } from "../../system/errors.ts";
import type { Drafts } from "./drafts.ts";
import { addToJson, findInJson, removeFromJson } from "./json-pieces.ts";
import { isSameValue, type Piece, type PieceOf } from "./pieces.ts";
import { hashOf, type InstallRecord } from "./record.ts";
import { addToToml, findInToml, removeFromToml, tomlValueOf } from "./toml-pieces.ts";

type PieceInFile = Exclude<Piece, { kind: "file" }>;

/** `theirs`: the user already has the same, and keeps it after `uninstall`. */
type Placement = "added" | "updated" | "unchanged" | "theirs";

export function putPiece(piece: Piece, earlier: Piece | undefined, drafts: Drafts, record: InstallRecord): Placement {
  if (piece.kind === "file") return putFile(piece, earlier?.kind === "file" ? earlier : undefined, drafts);
  const previous = earlier?.kind === "file" ? undefined : earlier;
  let text = drafts.read(piece.path);
  const found = findEntry(text ?? "", piece);
  if (found !== undefined) {
    const isCurrent = isSameValue(found, contentOf(piece));
    if (!previous) {
      if (!isCurrent && piece.kind !== "json-item") throw refusal(`It has its own entry ${nameOf(piece)}.`);
      // Without a record, as in a teammate's checkout, an entry that names our files is still ours.
      return /\bbin\/(agent-handoff(-mcp)?|check-state)\.cjs|agent-handoff-kit\/references/.test(JSON.stringify(found))
        ? "unchanged"
        : "theirs";
    }
    // The user's changes to our entry, such as a longer time-out, stay until we have something new.
    if (isCurrent || isSameValue(contentOf(previous), contentOf(piece))) return "unchanged";
    if (piece.kind !== "json-item" && !isSameValue(found, contentOf(previous))) {
      throw refusal(`Its entry ${nameOf(piece)} was edited and is out of date. Remove that entry.`);
    }
  }
  const hollows = [...record.hollows];
  const isNewFile = text === undefined;
  text = found !== undefined && previous ? withoutEntry(text ?? "", previous, hollows) : (text ?? "");
  drafts.write(piece.path, withEntry(text, piece, hollows));
  record.hollows = hollows;
  if (isNewFile) record.createdFiles.push(piece.path);
  return found === undefined ? "added" : "updated";
}

function putFile(piece: PieceOf<"file">, earlier: PieceOf<"file"> | undefined, drafts: Drafts): Placement {
  const text = drafts.read(piece.path);
  if (text !== undefined) {
    if (hashOf(text) === hashOf(piece.content)) return "unchanged";
    if (earlier && hashOf(text) !== earlier.content) throw refusal("It was edited. Move it away to get ours.");
    if (!earlier && !piece.folder) throw refusal("It is not ours. Move it away to get ours.");
  }
  drafts.write(piece.path, piece.content);
  return text === undefined ? "added" : "updated";
}

/** Takes a piece as the record keeps it. Returns whether it was still there. */
export function removePiece(piece: Piece, drafts: Drafts, record: InstallRecord): boolean {
  const text = drafts.read(piece.path);
  if (text === undefined) return false;
  if (piece.kind === "file") {
    if (hashOf(text) !== piece.content) throw refusal("It was edited. Move it away or delete it.");
    drafts.write(piece.path, undefined);
    return true;
  }
  const hollows = [...record.hollows];
  const rest = withoutEntry(text, piece, hollows);
  drafts.write(piece.path, rest.trim() === "" && record.createdFiles.includes(piece.path) ? undefined : rest);
  record.hollows = hollows;
  return rest !== text;
}

function withEntry(text: string, entry: PieceInFile, hollows: InstallRecord["hollows"]): string {
  if (entry.kind === "lines") return text.replace(/[^\n]$/, "$&\n") + entry.text;
  return entry.kind === "toml" ? addToToml(text, entry) : addToJson(text, entry, hollows);
}

function findEntry(text: string, entry: PieceInFile): unknown {
  if (entry.kind === "lines") return text.includes(entry.text) ? entry.text : undefined;
  return entry.kind === "toml" ? findInToml(text, entry) : findInJson(text, entry);
}

function withoutEntry(text: string, entry: PieceInFile, hollows: InstallRecord["hollows"]): string {
  if (entry.kind === "lines") return text.replace(entry.text, "");
  return entry.kind === "toml" ? removeFromToml(text, entry) : removeFromJson(text, entry, hollows);
}

function contentOf(entry: PieceInFile): unknown {
  if (entry.kind === "lines") return entry.text;
  return entry.kind === "toml" ? tomlValueOf(entry) : entry.value;
}

function nameOf(entry: PieceInFile): string {
  if (entry.kind === "lines") return entry.what;
  return (entry.kind === "toml" ? entry.table : entry.at)?.join(".") ?? "";
}

function refusal(message: string): KitError {
  return new KitError("refused", message);
}
