import { createHmac, timingSafeEqual } from "node:crypto";
import ipaddr from "ipaddr.js";
import { publicOrigin, type Secrets, type Settings } from "../../platform/config/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";

const WINDOW_MS = 60_000;
/** Wrong passwords a minute for one account. Each is above the last, so that no one sender can use up the next. */
const GUESSES = { client: 10, address: 20, account: 50 };

/** Who is guessing: a browser that has been signed in to the account, or else whoever is at an address. */
export type Guesser = "known device" | { address: string; forwardedFor: string | null };

type GuessLimit = <T>(account: string, guesser: Guesser, guess: () => Promise<T>) => Promise<T>;

/**
 * Allows a few wrong passwords a minute, counted so that a stranger's do not lock the member out. A guess counts from
 * its start, so a burst gains nothing, and one that is refused does not count.
 */
export function createGuessLimit(): GuessLimit {
  const counts = new Map<string, { guesses: number }>();

  function countOf(key: string): { guesses: number } {
    const count = counts.get(key) ?? { guesses: 0 };
    if (!counts.has(key)) {
      counts.set(key, count);
      setTimeout(() => counts.delete(key), WINDOW_MS).unref();
    }
    return count;
  }

  return async (account, guesser, guess) => {
    const limits = limitsOf(guesser).map(([sender, most]) => ({ key: `${account} ${sender}`, most }));
    if (limits.some(({ key, most }) => (counts.get(key)?.guesses ?? 0) >= most)) {
      throw new Refusal("rate_limited", "Too many wrong passwords. Try again in a minute.");
    }
    const charged = limits.map(({ key }) => countOf(key));
    for (const count of charged) count.guesses++;
    const result = await guess();
    for (const count of charged) count.guesses--;
    return result;
  };
}

/**
 * Behind a proxy that the server was not told of, everyone has the proxy's address, and only the last hop that it
 * forwards tells them apart. That header can be forged, so it only divides what the address is allowed.
 */
function limitsOf(guesser: Guesser): [sender: string, most: number][] {
  if (guesser === "known device") return [[guesser, GUESSES.client]];
  const network = networkOf(guesser.address);
  const lastHop = networkOf(guesser.forwardedFor?.split(",").at(-1)?.trim() ?? "");
  return [
    [`${network} for ${lastHop}`, GUESSES.client],
    [network, GUESSES.address],
    ["anyone", GUESSES.account],
  ];
}

/** One IPv6 household has a whole /64 to choose from. */
function networkOf(address: string): string {
  return ipaddr.isValid(address) ? ipaddr.process(address).toByteArray().slice(0, 8).join(".") : "unknown";
}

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
