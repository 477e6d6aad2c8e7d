import type { Selectable } from "kysely";
import { type Database, type Db, storableText } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { usersView } from "../accounts/index.ts";
import { appsView } from "../apps/index.ts";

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
    .select(["current_version as version", "run_role", "users.id", "users.name", "email", "role"])
    .where("token", "=", storableText(token))
    .where("visibility", "=", "public")
    .where("archived_at", "is", null)
    .where("removed_at", "is", null)
    .executeTakeFirst();
  if (!row)
    throw new Refusal("not_found", "This link is mistyped, or has been turned off. Ask its sender for a new one.");
  const { id, name, email, role, run_role, ...link } = row;
  if (run_role !== "everyone") {
    throw new Refusal("forbidden", `This form is closed to visitors for now. ${name} can open it again.`);
  }
  return { ...link, token, visitor, owner: { id, name, email, role } };
}
