export type { Actor, Context, CreateContext, Platform, Services, TokenLimits } from "./context.ts";
export type { Feature, Roles, WorkerServices } from "./feature.ts";
export { actOnce, forgetOldRequests } from "./idempotency.ts";
export {
  adminRoute,
  memberProcedure,
  memberRoute,
  notSignedIn,
  type ProcedureMeta,
  publicProcedure,
  publicRoute,
  type RestRoute,
  requestActor,
  routeOn,
  router,
} from "./procedure.ts";
export {
  INTERNAL_ERROR,
  invalidAt,
  issueSchema,
  orRefuse,
  RateLimited,
  Refusal,
  refusalBody,
  refusalFrom,
  refusalShape,
} from "./refusal.ts";
export { BODY_BYTES, limitedChunks, parseJsonBody, queryOf, readJsonBody } from "./request-body.ts";
export { byApp, byId, numberedPageInput, type Page, pageInput, pageOf, timestampSchema, toPage } from "./schemas.ts";
export { aboutApp, FULL_TOKEN, type TokenRule, type TokenSubject, tokenRefusal } from "./token-rules.ts";
