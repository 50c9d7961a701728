import type { Usage } from "./results.cjs";

export type ErrorCode =
  /** robots.txt or a usage preference says no. */
  | "Refused"
  /** The site wants a longer pause than `maxWait`. */
  | "TooSoon"
  /** No whole response came. */
  | "NetworkError"
  /** The response was an error or a bot challenge. */
  | "StatusError"
  /** A file or page is missing, or past a limit. */
  | "Unreadable"
  | "InvalidArgument"
  | "Error";

/** Every error of this package. Its message names the cause and, if there is one, the remedy. */
export class GatepostError extends Error {
  override readonly name = "GatepostError";
  readonly code: ErrorCode;
  declare readonly url?: string;
  /** A word such as `disallowed`, `dns-nxdomain` or `challenge`. */
  declare readonly reason?: string;
  /** For `Refused`: the rule of robots.txt, its line, and the site's usage preferences. */
  declare readonly rule?: string | null;
  declare readonly line?: number | null;
  declare readonly usage?: Usage;
  /** For `TooSoon`: the seconds to wait. */
  declare readonly wait?: number;
  /** For `StatusError`: the status, any `Retry-After` in seconds, and the start of an API's reply. */
  declare readonly status?: number;
  declare readonly retry_after?: number | null;
  declare readonly body?: string | null;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
