export type { Actor, Context, Platform, Services, TokenLimits } from "./context.ts";
export type { Feature, Roles, WorkerServices } from "./feature.ts";
export { actOnce, forgetOldRequests } from "./idempotency.ts";
export {
  adminProcedure,
  memberProcedure,
  notSignedIn,
  type ProcedureMeta,
  publicProcedure,
  type RestRoute,
  router,
} from "./procedure.ts";
export {
  INTERNAL_ERROR,
  issueSchema,
  orRefuse,
  RateLimited,
  Refusal,
  refusalBody,
  refusalFrom,
  refusalShape,
} from "./refusal.ts";
export { BODY_BYTES, requestActor, UnreadBody } from "./requests.ts";
export { type Page, pageInput, pageOf, timestampSchema, toPage } from "./schemas.ts";
export { aboutApp, FULL_TOKEN, type TokenRule, type TokenSubject, tokenRefusal } from "./token-rules.ts";
