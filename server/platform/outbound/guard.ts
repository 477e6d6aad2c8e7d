import { lookup } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { buildConnector } from "undici";
import type { OutboundRules } from "./send.ts";

type AllowHosts = OutboundRules["allowHosts"];

const CONNECT_TIMEOUT_MS = 10_000;

/** The form in which STAGECRAFT_ALLOW_HOSTS names a server. */
export function hostAndPort(url: URL): string {
  return `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
}

function refusal(url: URL, allowHosts: AllowHosts): Error {
  const remedy = allowHosts
    ? `To allow it, an admin adds ${hostAndPort(url)} to STAGECRAFT_ALLOW_HOSTS`
    : "A run that came from a public link never reaches one";
  return new Error(`${url.hostname} is a private or local address. ${remedy}`);
}

/** The socket connects to the very addresses that were checked, so a name cannot change its answer in between. */
function publicLookup(url: URL, allowHosts: AllowHosts): LookupFunction {
  return (hostname, options, callback) => {
    lookup(hostname, { ...options, all: true }, (error, found) => {
      const addresses = error ? [] : found.filter(({ address }) => isPublicAddress(address));
      const [first] = addresses;
      if (!first) callback(error ?? refusal(url, allowHosts), []);
      else if (options.all) callback(null, addresses);
      else callback(null, first.address, first.family);
    });
  };
}

/**
 * A socket's `lookup`, with which it reaches `url` only at a public address. Undefined for one that is allowed by name.
 * Throws when the refusal is already certain.
 */
export function guardedLookup(url: URL, allowHosts: AllowHosts): LookupFunction | undefined {
  if (allowHosts?.some((entry) => entry.toLowerCase() === hostAndPort(url))) return undefined;
  // A socket skips the look-up for a host that is already an address.
  const literal = url.hostname.replace(/^\[|\]$/g, "");
  if (isIP(literal) && !isPublicAddress(literal)) throw refusal(url, allowHosts);
  return publicLookup(url, allowHosts);
}

export function guardedConnector(url: URL, allowHosts: AllowHosts): buildConnector.connector {
  return buildConnector({ timeout: CONNECT_TIMEOUT_MS, lookup: guardedLookup(url, allowHosts) });
}

/** Azure's host service has an address that looks public. */
const AZURE_HOST = "168.63.129.16";

/**
 * Whether an IP address belongs to the open internet. IPv6 forms that wrap an IPv4 address (mapped, NAT64, 6to4,
 * Teredo) never count, whatever they wrap, and nor does anything that is not an address.
 */
export function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.parse(text);
  if (address.range() !== "unicast") return false;
  if (address instanceof ipaddr.IPv6) return address.match(ipaddr.IPv6.parseCIDR("2000::/3"));
  return address.toString() !== AZURE_HOST;
}
