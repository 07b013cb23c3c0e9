// agent-handoff's signed envelope. It shows that a holder of the shared secret made it, and no more (docs/remote.md).
import { createHmac, timingSafeEqual } from "node:crypto";
import * as z from "zod";
import { isSpiffeId, SPIFFE_ID_ADVICE } from "./spiffe-id.ts";

// The signed text joins the fields with colons. Only their strict forms keep text from moving between them.
const envelopeSchema = z.object({
  version: z.literal("1"),
  // UTF-8 turns every half of a surrogate pair into the same bytes, so one could be swapped for another.
  payload: z.string().refine((text) => !/\p{Cs}/u.test(text), "expected well-formed Unicode"),
  senderSpiffeId: z.string().refine(isSpiffeId, SPIFFE_ID_ADVICE),
  issuedAt: z.iso.datetime({ offset: true }),
  svidExpiry: z.iso.datetime({ offset: true }),
  signature: z.string().regex(/^[0-9a-f]{64}$/, "expected 64 lower-case hex digits"),
});

export type Envelope = z.output<typeof envelopeSchema>;
export type SvidErrorCode = "SVID_MALFORMED" | "SVID_EXPIRED" | "SVID_UNTRUSTED_ID" | "SVID_INVALID_SIGNATURE";

export interface Signer {
  spiffeId: string;
  expiry: string | Date;
  /** The shared secret. Its text is the key, even if it looks like hex. */
  privateKey: string;
}

export class SvidVerificationError extends Error {
  override readonly name = "SvidVerificationError";
  readonly code: SvidErrorCode;
  readonly senderSpiffeId: string | undefined;

  constructor(code: SvidErrorCode, message: string, senderSpiffeId?: string) {
    super(message);
    this.code = code;
    this.senderSpiffeId = senderSpiffeId;
  }

  toJSON(): { error: string; code: SvidErrorCode; message: string; senderSpiffeId?: string } {
    return { error: this.name, code: this.code, message: this.message, senderSpiffeId: this.senderSpiffeId };
  }
}

export function signHandoff(payload: string, { spiffeId, expiry, privateKey }: Signer, now = new Date()): Envelope {
  if (!privateKey) throw new SvidVerificationError("SVID_MALFORMED", "privateKey is empty. Give the shared secret.");
  const svidExpiry = expiry instanceof Date ? expiry.toJSON() : expiry;
  const fields = { payload, senderSpiffeId: spiffeId, issuedAt: now.toISOString(), svidExpiry };
  return readEnvelope({ version: "1", ...fields, signature: sign(fields, privateKey).toString("hex") });
}

/** Gives the payload. `secrets` holds the secret of each sender that is trusted, by SPIFFE ID. */
export async function verifyHandoff(
  given: unknown,
  secrets: ReadonlyMap<string, string> | Readonly<Record<string, string>>,
  now = new Date(),
): Promise<string> {
  const envelope = readEnvelope(given);
  const { senderSpiffeId: sender, svidExpiry, signature } = envelope;
  const refusal = (code: SvidErrorCode, message: string): Error => new SvidVerificationError(code, message, sender);
  if (!(Date.parse(svidExpiry) > now.getTime())) {
    throw refusal("SVID_EXPIRED", `The envelope expired at ${svidExpiry}. Ask for a new one.`);
  }
  const secret: unknown = (secrets instanceof Map ? secrets : new Map(Object.entries(secrets))).get(sender);
  if (typeof secret !== "string" || !secret) {
    throw refusal("SVID_UNTRUSTED_ID", `There is no secret for ${sender}, so it is not trusted.`);
  }
  if (!timingSafeEqual(sign(envelope, secret), Buffer.from(signature, "hex"))) {
    const message = "The signature does not match: the envelope was changed, or signed with another secret.";
    throw refusal("SVID_INVALID_SIGNATURE", message);
  }
  return envelope.payload;
}

function readEnvelope(given: unknown): Envelope {
  const { data, error } = envelopeSchema.safeParse(given);
  if (data) return data;
  const problems = error.issues.map(({ path, message }) => [...path.map(String), message].join(": "));
  throw new SvidVerificationError("SVID_MALFORMED", `The envelope is not valid. ${problems.join("; ")}`);
}

function sign(fields: Omit<Envelope, "version" | "signature">, secret: string): Buffer {
  const { senderSpiffeId, issuedAt, svidExpiry, payload } = fields;
  return createHmac("sha256", secret).update([senderSpiffeId, issuedAt, svidExpiry, payload].join(":")).digest();
}
