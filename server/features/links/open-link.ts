import { createHmac } from "node:crypto";
import ipaddr from "ipaddr.js";
import type { Selectable } from "kysely";
import { type Database, type Db, storableText } from "../../platform/db/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { usersView } from "../accounts/index.ts";
import { appsView, runningVersion } from "../apps/index.ts";

export interface OpenLink extends Selectable<Database["public_links"]> {
  token: string;
  version: number;
  owner: Actor;
  /** Who has opened it, as `visitorKey` names them. */
  visitor: string;
}

/** The public link with this token, if it works now. A visitor has no role, so `run_role` must ask for none. */
export async function openLink(db: Db, token: string, visitor: string): Promise<OpenLink> {
  const row = await db
    .selectFrom("public_links")
    .innerJoin(appsView, "apps.id", "app_id")
    .innerJoin(usersView, "users.id", "owner_id")
    .selectAll("public_links")
    .select(["current_version", "live_version", "run_role", "users.id", "users.name", "email", "role"])
    .where("token", "=", storableText(token))
    .where("public_link", "=", true)
    .where("archived_at", "is", null)
    .where("removed_at", "is", null)
    .executeTakeFirst();
  if (!row)
    throw new Refusal("not_found", "This link is mistyped, or has been turned off. Ask its sender for a new one.");
  const { id, name, email, role, run_role, current_version, live_version, ...link } = row;
  if (run_role !== "everyone") {
    throw new Refusal("forbidden", `This form is closed to visitors for now. ${name} can open it again.`);
  }
  return { ...link, version: runningVersion(row), token, visitor, owner: { id, name, email, role } };
}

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
