import { exchange } from "./exchange.ts";
import {
  isReadMethod,
  type OutboundRequest,
  type OutboundResult,
  type OutboundRules,
  type ResponseHead,
} from "./outbound.ts";

const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** A credential can hide under any other name, such as X-Api-Key. */
const SAFE_ACROSS_ORIGINS = new Set(["accept", "accept-language", "content-type", "idempotency-key", "user-agent"]);

/** The one way out for a request that a user can shape. It follows redirects under the same rules, and never retries. */
export async function sendGuarded(request: OutboundRequest, rules: OutboundRules): Promise<OutboundResult> {
  const deadline = new AbortController();
  const timer = setTimeout(
    () => deadline.abort(new Error(`it took over ${rules.timeoutMs / 1000} s`)),
    rules.timeoutMs,
  );
  try {
    return await follow({ ...request, signal: AbortSignal.any([request.signal, deadline.signal]) }, rules, 0);
  } finally {
    clearTimeout(timer);
  }
}

async function follow(request: OutboundRequest, rules: OutboundRules, redirects: number): Promise<OutboundResult> {
  const result = await exchange(request, rules);
  if (result.kind !== "answered") return result;
  const { head } = result;
  const { location } = head.headers;
  if (!REDIRECTS.has(head.status) || location === undefined) return result;

  function notFollowed(why: string): OutboundResult {
    return { kind: "partial", head, reason: `its redirect could not be followed: ${why}`, passing: false };
  }

  if (redirects === MAX_REDIRECTS) return notFollowed(`there were more than ${MAX_REDIRECTS} in a row`);
  if (!URL.canParse(location, request.url.href)) return notFollowed("it names no valid address");
  const target = new URL(location, request.url);
  if (head.status === 302 && request.method === "POST" && isRespelling(request.url, target)) {
    const reason = `it was only sent on to ${target.origin}${target.pathname}, which may be the address to use`;
    return { kind: "unanswered", reason };
  }
  const next = redirected(request, head, target);
  const followed = await follow(next, rules, redirects + 1);
  if (followed.kind === "unsent") return notFollowed(followed.reason);
  if (next.method === request.method) return followed;
  // The write has had its answer, and a failure to read the page that it points to does not undo it.
  if (followed.kind === "unanswered") return notFollowed(followed.reason);
  return followed.head.status >= 400 ? notFollowed(`that page answered ${followed.head.status}`) : followed;
}

function redirected(request: OutboundRequest, { status }: ResponseHead, url: URL): OutboundRequest {
  const wasTaken = status < 303 && request.method === "POST" && !isRespelling(request.url, url);
  const becomesGet = status === 303 ? !isReadMethod(request.method) : wasTaken;
  const headers = Object.entries(request.headers)
    .filter(([name]) => url.origin === request.url.origin || SAFE_ACROSS_ORIGINS.has(name))
    .filter(([name]) => !becomesGet || !(name.startsWith("content-") || name === "idempotency-key"));
  const next = { ...request, url, headers: Object.fromEntries(headers) };
  return becomesGet ? { ...next, method: "GET", body: undefined } : next;
}

/** Only https, `www.` or a final slash differs. A 301 to that has not taken the request, and a 302 may have. */
function isRespelling(from: URL, to: URL): boolean {
  const plain = ({ host, pathname, search }: URL): string =>
    `${host.replace(/^www\./, "")}${pathname.replace(/\/$/, "")}${search}`;
  return plain(from) === plain(to) && (from.origin !== to.origin || from.pathname !== to.pathname);
}
