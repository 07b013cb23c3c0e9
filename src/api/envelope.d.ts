export interface Envelope {
  version: "1";
  payload: string;
  senderSpiffeId: string;
  issuedAt: string;
  svidExpiry: string;
  /** HMAC-SHA256, as 64 lower-case hex digits. */
  signature: string;
}

export interface Signer {
  spiffeId: string;
  expiry: string | Date;
  /** The shared secret. Its text is the key, even if it looks like hex. */
  privateKey: string;
}

export type SvidErrorCode = "SVID_MALFORMED" | "SVID_EXPIRED" | "SVID_UNTRUSTED_ID" | "SVID_INVALID_SIGNATURE";

export declare class SvidVerificationError extends Error {
  constructor(code: SvidErrorCode, message: string, senderSpiffeId?: string);
  readonly code: SvidErrorCode;
  readonly senderSpiffeId: string | undefined;
  toJSON(): { error: string; code: SvidErrorCode; message: string; senderSpiffeId?: string };
}

export declare function signHandoff(payload: string, signer: Signer, now?: Date): Envelope;

/** Gives the payload, or rejects with an `SvidVerificationError`. `secrets` holds each trusted sender's, by SPIFFE ID. */
export declare function verifyHandoff(
  envelope: unknown,
  secrets: ReadonlyMap<string, string> | Readonly<Record<string, string>>,
  now?: Date,
): Promise<string>;
