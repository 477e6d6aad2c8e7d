import ipaddr from "ipaddr.js";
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
