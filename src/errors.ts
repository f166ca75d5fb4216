export type ErrorCode =
  | "invalid-argument"
  | "bad-audio"
  | "no-such-sound"
  | "nothing-taught"
  | "nothing-to-undo"
  | "bad-store"
  | "store-locked"
  | "microphone"
  | "over-limit"
  | "over-budget"
  | "diverged"
  | "busy"
  | "disposed"
  | "unsupported"
  | "internal";

/** A failure that a caller can act on. Branch on `code`; `message` is for people. */
export class PinnaError extends Error {
  override readonly name = "PinnaError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** The `code` of a system error or of one of Pinna's. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
