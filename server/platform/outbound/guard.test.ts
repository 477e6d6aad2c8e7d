import { expect, it } from "vitest";
import { isPublicAddress } from "./guard.ts";

it.each([
  ["loopback", ["127.0.0.1", "127.255.255.254", "::1"]],
  ["unspecified", ["0.0.0.0", "0.1.2.3", "::"]],
  ["private", ["10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1", "fc00::1", "fd12::1", "fec0::1"]],
  ["link-local", ["169.254.0.1", "169.254.169.254", "fe80::1", "fe80::1%eth0"]],
  ["carrier-grade NAT", ["100.64.0.1", "100.127.255.255"]],
  ["multicast and broadcast", ["224.0.0.1", "255.255.255.255", "ff02::1"]],
  ["reserved", ["192.0.0.192", "192.0.2.1", "198.18.0.1", "240.0.0.1", "2001:db8::1", "100::1", "168.63.129.16"]],
  ["wrapped IPv4", ["::ffff:127.0.0.1", "::ffff:a00:1", "::7f00:1", "::ffff:0:a00:1", "2002:a00:1::", "2001::a00:1"]],
  ["NAT64", ["64:ff9b::a00:1", "64:ff9b:1::a00:1"]],
  ["oddly written", ["2130706433", "0x7f.1", "0177.0.0.1"]],
  ["malformed", ["", "example.com", "1.2.3.4.5"]],
])("refuses %s addresses", (_kind, addresses) => {
  expect(addresses.filter(isPublicAddress)).toEqual([]);
});

it.each(["9.255.255.255", "11.0.0.0", "172.32.0.0", "100.128.0.0", "169.255.0.0", "2606:4700::1"])(
  "accepts %s",
  (address) => expect(isPublicAddress(address)).toBe(true),
);
