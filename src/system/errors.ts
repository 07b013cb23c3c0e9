/** Every error code, with the exit code that the command line gives it. Scripts depend on both. */
const EXIT_CODES = {
  failed: 1,
  usage: 2,
  invalid_input: 2,
  not_found: 2,
  ambiguous: 2,
  unreadable: 2,
  unwritable: 2,
  limit_exceeded: 2,
  unsupported_version: 2,
  unauthorized: 2,
  unavailable: 2,
  internal: 2,
  refused: 3,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

/** An operation that cannot go on. The message names the cause, then the next step. */
export class KitError extends Error {
  override readonly name = "KitError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Each bundle has its own copy of the class, so `instanceof` would miss errors from another bundle. */
export function isKitError(error: unknown): error is KitError {
  return error instanceof Error && error.name === "KitError";
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is KitError {
  return isKitError(error) && codes.includes(error.code);
}

export function isErrorCode(code: unknown): code is ErrorCode {
  return typeof code === "string" && Object.hasOwn(EXIT_CODES, code);
}

export function exitCodeOf(error: KitError): number {
  return EXIT_CODES[error.code];
}

export function toKitError(error: unknown): KitError {
  if (isKitError(error)) return error;
  const isFromSystem = error instanceof Error && "syscall" in error;
  return isFromSystem
    ? new KitError("unavailable", `${messageOf(error)}. Check the path and its permissions.`, { cause: error })
    : new KitError("internal", messageOf(error), { cause: error });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as ENOENT. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

const SYSTEM_REASONS: Record<string, string> = {
  EACCES: "permission denied",
  EDQUOT: "the disk quota is used up",
  EISDIR: "it is a folder",
  ELOOP: "its symbolic links form a loop",
  ENOENT: "it does not exist",
  ENOSPC: "the disk is full",
  ENOTDIR: "a file is in the place of one of its folders",
  EPERM: "permission denied",
  EROFS: "the file system is read-only",
};

/** Why a file operation failed, in words that can follow a colon. */
export function reasonOf(error: unknown): string {
  return SYSTEM_REASONS[systemCodeOf(error) ?? ""] ?? messageOf(error);
}

/** For work whose failure only means that there is nothing to be had. */
export function unlessFailing<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
