import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { isLoopback, type Settings } from "../../platform/config/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";

type Address = Pick<Settings, "host" | "publicUrl">;

/** Why a request seems to come from another site's page, directly (Origin) or by DNS rebinding (Host). */
export function foreignRefusal({ host = "", origin }: IncomingHttpHeaders, settings: Address): Refusal | undefined {
  const target = URL.parse(`http://${host}`);
  if (!target || !isOurName(target.hostname, settings)) {
    return new Refusal(
      "forbidden",
      `This server does not answer to the name ${host}. To use that name, set STAGECRAFT_URL.`,
    );
  }
  if (origin === undefined || origin === settings.publicUrl || origin === target.origin) return undefined;
  return new Refusal(
    "forbidden",
    `A page at ${origin} may not use this server. If that is its address, set STAGECRAFT_URL.`,
  );
}

/** Ports are not compared, since tunnels and containers change them. An IP address cannot be rebound. */
function isOurName(name: string, { host, publicUrl }: Address): boolean {
  if (isLoopback(name) || (publicUrl && name === new URL(publicUrl).hostname)) return true;
  if (isLoopback(host)) return false;
  return name.startsWith("[") || isIP(name) > 0 || [host, hostname()].some((own) => own.toLowerCase() === name);
}
