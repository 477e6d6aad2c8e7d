import { isIPv4, isIPv6 } from "node:net";
import type { Settings } from "./settings.ts";

export function isLoopback(host: string): boolean {
  return ["localhost", "::1", "[::1]"].includes(host) || (isIPv4(host) && host.startsWith("127."));
}

/** Where a request that named `host` came to. */
export function requestOrigin({ publicUrl }: Pick<Settings, "publicUrl">, host: string): string {
  return publicUrl ?? `http://${host}`;
}

/** The address to give to people. */
export function publicOrigin({ publicUrl, host, port }: Pick<Settings, "publicUrl" | "host" | "port">): string {
  if (publicUrl) return publicUrl;
  if (host === "0.0.0.0" || host === "::") return `http://localhost:${port}`;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
