import type { Dependent } from "../../../shared/team/dependent.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { isOpen } from "./invitations.ts";

/** A member's API tokens, and the open invitations whose links they have had. */
export async function waysInOf({ db, member }: { db: Db; member: Actor }): Promise<Dependent[]> {
  const tokens = await db
    .selectFrom("api_tokens")
    .select(["name", "app_id", "last_used_at"])
    .where("user_id", "=", member.id)
    .where((eb) => eb("expires_at", "is", null).or("expires_at", ">", new Date()))
    .orderBy("created_at")
    .execute();
  const cameBy = db.selectFrom("users").select("invitation_id").where("id", "=", member.id);
  const invitations = await db
    .selectFrom("invitations")
    .select(["email", "uses_left", "inviter_id"])
    .where(isOpen)
    .where((eb) => eb("inviter_id", "=", member.id).or("id", "in", cameBy))
    .orderBy("created_at")
    .execute();
  return [
    ...tokens.map(({ name, app_id, last_used_at }): Dependent => {
      const note = last_used_at
        ? `Last used on ${last_used_at.toISOString().slice(0, 10)}. Whatever uses it will stop.`
        : "It was never used.";
      return { kind: "token", name, app_id: app_id ?? undefined, fate: "ends", note };
    }),
    ...invitations.map(({ email, uses_left, inviter_id }): Dependent => {
      const name = `For ${email ?? `${uses_left} more ${uses_left === 1 ? "person" : "people"}`}`;
      return inviter_id === member.id
        ? { kind: "invitation", name, fate: "ends", note: "They made it, and could come back by it. Send a new one." }
        : { kind: "invitation", name, fate: "stays", note: CAME_BY };
    }),
  ];
}

const CAME_BY = "They joined by it. It now refuses their address, but not another: revoke it if that is a risk.";
