import type { Issue, Result } from "../../../shared/result.ts";

const STATUS = {
  bad_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  conflict: 409,
  too_large: 413,
  invalid: 422,
  required_input_missing: 422,
  rate_limited: 429,
  unavailable: 503,
} as const;

export type RefusalCode = keyof typeof STATUS;

/** A request that the server will not carry out. tRPC and REST both deliver it as `{ code, message, issues }`. */
export class Refusal extends Error {
  readonly code: RefusalCode;
  readonly status: number;
  readonly issues: Issue[];

  constructor(code: RefusalCode, message: string, issues: Issue[] = []) {
    super(message);
    this.code = code;
    this.status = STATUS[code];
    this.issues = issues;
  }
}

/** A `rate_limited` refusal that knows how long the caller must wait. Any other is taken to last a minute. */
export class RateLimited extends Refusal {
  readonly waitMs: number;

  constructor(message: string, waitMs: number) {
    super("rate_limited", message);
    this.waitMs = waitMs;
  }
}

export function orRefuse<T>(result: Result<T>, message: string): T {
  if (result.ok) return result.value;
  throw new Refusal("invalid", message, result.issues);
}
