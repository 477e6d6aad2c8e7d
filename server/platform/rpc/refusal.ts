import { type TRPCDefaultErrorShape, TRPCError } from "@trpc/server";
import { type TRPC_ERROR_CODE_KEY, TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import pg from "pg";
import { ZodError, z } from "zod";
import { describeIssue, formatPath, type Issue, type Result } from "../../../shared/result.ts";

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

type RefusalCode = keyof typeof STATUS;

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

/** Refuses one part of the input, which a form marks by its `path`. */
export function invalidAt(path: string, message: string): Refusal {
  return new Refusal("invalid", message, [{ path, message }]);
}

export function orRefuse<T>(result: Result<T>, message: string): T {
  if (result.ok) return result.value;
  throw new Refusal("invalid", message, result.issues);
}

export const issueSchema = z.object({
  path: z.string().describe("Like `stages[1].goal`. Empty for the whole input"),
  message: z.string(),
});

// character_not_in_repertoire and untranslatable_character, which is how Postgres answers a NUL.
const UNSTORABLE_TEXT = ["22021", "22P05"];
const NUMBER_OUT_OF_RANGE = "22003";
const MOST_ISSUES = 200;

/** The refusal that an error stands for, or undefined when the fault is ours. */
export function refusalFrom(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof pg.DatabaseError) return fromDatabase(error.code ?? "");
  if (!(error instanceof TRPCError)) return undefined;
  if (error.code === "BAD_REQUEST" && error.cause instanceof ZodError) return fromInput(error.cause);
  return refusalFrom(error.cause);
}

function fromInput(error: ZodError): Refusal {
  const issues = error.issues.slice(0, MOST_ISSUES).map(({ path, message }) => ({
    path: formatPath(path),
    message: message.endsWith("received undefined") ? "This is required." : message,
  }));
  return new Refusal(
    "invalid",
    `The request is not valid. ${issues.slice(0, 3).map(describeIssue).join("; ")}`,
    issues,
  );
}

function fromDatabase(code: string): Refusal | undefined {
  if (UNSTORABLE_TEXT.includes(code))
    return new Refusal("bad_request", "The request holds a NUL character. Remove it.");
  if (code === NUMBER_OUT_OF_RANGE) return new Refusal("bad_request", "A number in the request is too large.");
  return undefined;
}

export const INTERNAL_ERROR = "Something went wrong on the server. Its log has the details.";

type RefusalBody = Pick<Refusal, "code" | "message" | "issues">;

export interface ErrorShape extends TRPCDefaultErrorShape {
  data: TRPCDefaultErrorShape["data"] & { refusal: RefusalBody | null };
}

const TRPC_CODES: Record<Refusal["status"], TRPC_ERROR_CODE_KEY> = {
  400: "BAD_REQUEST",
  401: "UNAUTHORIZED",
  403: "FORBIDDEN",
  404: "NOT_FOUND",
  405: "METHOD_NOT_SUPPORTED",
  409: "CONFLICT",
  413: "PAYLOAD_TOO_LARGE",
  422: "UNPROCESSABLE_CONTENT",
  429: "TOO_MANY_REQUESTS",
  503: "SERVICE_UNAVAILABLE",
};

/** A refusal as REST sends it. */
export function refusalBody({ code, message, issues }: Refusal): RefusalBody {
  return { code, message, issues };
}

/** A refusal as tRPC sends it. */
export function refusalShape(refusal: Refusal): ErrorShape {
  const code = TRPC_CODES[refusal.status] ?? "BAD_REQUEST";
  return {
    message: refusal.message,
    code: TRPC_ERROR_CODES_BY_KEY[code],
    data: { code, httpStatus: refusal.status, refusal: refusalBody(refusal) },
  };
}
