import { createHmac } from "node:crypto";
import ipaddr from "ipaddr.js";
import type { Services } from "../../platform/rpc/index.ts";

/**
 * Tells one visitor from another by network address, without storing it. `caller` is already the address behind any
 * trusted proxies. With none listed, only a proxy on this machine is believed, and only for the hop that it added.
 */
export function visitorKey(
  { secrets, settings }: Pick<Services, "secrets" | "settings">,
  caller: string,
  forwardedFor: string,
): string {
  const peer = parseHop(caller);
  const isLocalProxy = !settings.trustedProxies && peer?.range() === "loopback";
  const address = (isLocalProxy && parseHop(forwardedFor.split(",").at(-1) ?? "")) || peer;
  // One IPv6 household has a whole /64 to choose from.
  const network = address?.toByteArray().slice(0, 8) ?? [];
  return createHmac("sha256", secrets.derive("visitors")).update(Buffer.from(network)).digest("base64url");
}

function parseHop(hop: string): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  const address = hop.trim().replace(/^([\d.]+):\d+$/, "$1");
  return ipaddr.isValid(address) ? ipaddr.process(address) : undefined;
}
