import type { TRPCDefaultErrorShape } from "@trpc/server";
import { type TRPC_ERROR_CODE_KEY, TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import type { Refusal } from "./refusal.ts";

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
