import { createHmac, timingSafeEqual } from "node:crypto";
import { publicOrigin, type Secrets, type Settings } from "../../platform/config/index.ts";

// A browser that has been signed in to an account keeps a cookie that says so, after signing out too. It opens
// nothing. It only has the browser's requests counted apart from strangers', who may share its address.

const PREFIX = "stagecraft-device-";
const COOKIES = new RegExp(`${PREFIX}([\\w-]{16})=([\\w-]{43})`, "g");
/** Browsers keep none for longer. */
const LIFETIME_SECONDS = 400 * 24 * 60 * 60;

/** The `Set-Cookie` value that makes a browser known to this account. */
export function deviceCookie({ secrets, settings }: { secrets: Secrets; settings: Settings }, email: string): string {
  const tag = tagOf(secrets, email);
  const secure = publicOrigin(settings).startsWith("https:") ? "; Secure" : "";
  return `${PREFIX}${tag}=${sign(secrets, `proof ${tag}`)}; Max-Age=${LIFETIME_SECONDS}; Path=/; HttpOnly; SameSite=Lax${secure}`;
}

export function isKnownDevice(secrets: Secrets, cookies: string | null, email: string): boolean {
  return knownTo(secrets, cookies).includes(tagOf(secrets, email));
}

/** A tag for each account that knows the browser which sent this `Cookie` header. */
export function knownTo(secrets: Secrets, cookies: string | null | undefined): string[] {
  return [...(cookies ?? "").matchAll(COOKIES)].flatMap(([, tag = "", proof = ""]) =>
    timingSafeEqual(Buffer.from(proof), Buffer.from(sign(secrets, `proof ${tag}`))) ? [tag] : [],
  );
}

function tagOf(secrets: Secrets, email: string): string {
  return sign(secrets, `account ${email}`).slice(0, 16);
}

function sign(secrets: Secrets, text: string): string {
  return createHmac("sha256", secrets.derive("devices")).update(text).digest("base64url");
}
