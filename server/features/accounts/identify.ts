import type { IncomingHttpHeaders } from "node:http";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { tokenOwner } from "./tokens.ts";

/** Who sent these headers. A token that is wrong never falls back to the cookie beside it. */
export async function identify(
  { db, sessions }: Services,
  { authorization, cookie }: IncomingHttpHeaders,
): Promise<{ actor: Actor | null; cookies: string[] }> {
  const token = bearerToken(authorization);
  if (token) return { actor: await tokenOwner(db, token), cookies: [] };
  return cookie ? sessions.read(new Headers({ cookie })) : { actor: null, cookies: [] };
}

export function bearerToken(authorization: string | undefined): string | undefined {
  return /^Bearer +(.+)$/i.exec(authorization ?? "")?.[1];
}
