// An installation is a list of pieces, each a whole file or one entry in a file of the user's.
// The same list says what to write, what to upgrade and what to take out again.

import * as z from "zod/mini";
import { isFields } from "../fields.ts";

const common = {
  /** Absolute. */
  path: z.string(),
  /** What it is to the user, such as "hooks". */
  what: z.string(),
};
const inJson = {
  ...common,
  /** The keys that lead to the member, or to the item's list. */
  at: z.array(z.string()),
  value: z.unknown(),
  /** What a new file must hold besides. */
  seed: z.optional(z.record(z.string(), z.unknown())),
};

export const pieceSchema = z.discriminatedUnion("kind", [
  /** `folder` marks the files of a folder that is ours as a whole. The record keeps a hash in place of `content`. */
  z.object({ ...common, kind: z.literal("file"), content: z.string(), folder: z.optional(z.string()) }),
  z.object({ ...inJson, kind: z.literal("json-member") }),
  /** `signature` is a string inside the item by which it is known again after the user has edited the rest. */
  z.object({ ...inJson, kind: z.literal("json-item"), signature: z.string() }),
  /** `text` is appended. If it defines one `table`, name it: it is then found again after a reformatting. */
  z.object({ ...common, kind: z.literal("toml"), text: z.string(), table: z.optional(z.array(z.string())) }),
  /** Whole lines, appended to a file of any other kind. */
  z.object({ ...common, kind: z.literal("lines"), text: z.string() }),
]);

export type Piece = z.infer<typeof pieceSchema>;
export type PieceOf<Kind extends Piece["kind"]> = Extract<Piece, { kind: Kind }>;

/** Equal for two versions of the same piece. */
export function identityOf(piece: Piece): string {
  if (piece.kind === "file") return piece.path;
  const place = "at" in piece ? piece.at : (piece.kind === "toml" && piece.table) || piece.text;
  return JSON.stringify([piece.path, place, piece.kind === "json-item" && piece.signature]);
}

/** Compares as JSON does, whatever the order of keys and the prototypes that a parser gave. */
export function isSameValue(left: unknown, right: unknown): boolean {
  const sorted = (_key: string, value: unknown): unknown => {
    if (typeof value === "bigint") return String(value);
    return isFields(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  };
  return JSON.stringify(left, sorted) === JSON.stringify(right, sorted);
}
