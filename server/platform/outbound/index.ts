export { guardedConnector, guardedLookup, hostAndPort } from "./guard.ts";
export { type Fetch, guardedFetch, Unsent } from "./guarded-fetch.ts";
export { redact } from "./redact.ts";
export {
  exchange,
  isReadMethod,
  type OutboundRequest,
  type OutboundResult,
  type OutboundRules,
  type ResponseHead,
  rulesFor,
  sendGuarded,
} from "./send.ts";
