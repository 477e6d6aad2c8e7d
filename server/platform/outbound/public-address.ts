import ipaddr from "ipaddr.js";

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
