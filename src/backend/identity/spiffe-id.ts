const SPIFFE_ID = /^spiffe:\/\/[a-z0-9._-]{1,255}(\/[A-Za-z0-9._-]+)*$/;
const LONGEST_ID = 2048;

/** Only the form that the SPIFFE standard gives. It says nothing about who sent it. */
export function isSpiffeId(text: string): boolean {
  return text.length <= LONGEST_ID && SPIFFE_ID.test(text) && !/\/\.\.?(\/|$)/.test(text);
}

export const SPIFFE_ID_ADVICE = "expected a SPIFFE ID such as spiffe://example.org/agent/coordinator";
