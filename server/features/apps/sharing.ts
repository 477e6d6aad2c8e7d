import { z } from "zod";
import { type Db, newId } from "../../platform/db/index.ts";
import { publish } from "../../platform/pubsub/pubsub.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/record-audit.ts";
import { RIGHTS_CHANNEL, requireApp } from "./access.ts";
import { memberIdsOf, notAMember } from "./members.ts";

/** What is left out stays as it is. */
export const sharingSchema = z.strictObject({
  id: z.string(),
  visibility: z.enum(["private", "team", "public"]).optional(),
  run_role: z.enum(["everyone", "admins", "members"]).optional(),
  editors: z.array(z.string()).max(1000).optional(),
});

export async function shareApp(db: Db, actor: Actor, sharing: z.output<typeof sharingSchema>): Promise<void> {
  const { visibility, run_role, editors } = sharing;
  const app = await requireApp(db, actor, sharing.id, "own");
  if (app.archived_at) throw new Refusal("not_found", `${app.name} is archived. Restore it before you share it.`);
  const editorIds = editors && (await requireMembers(db, editors)).filter((id) => id !== app.owner_id);
  await db.transaction().execute(async (trx) => {
    // Always a write, so that the row's lock orders two changes to the editors.
    await trx
      .updateTable("apps")
      .set({ id: app.id, visibility, run_role, ...(visibility === "private" && { published_at: null }) })
      .where("id", "=", app.id)
      .execute();
    if (visibility) await setPublicLink(trx, app.id, visibility === "public");
    await recordAudit(trx, {
      actor,
      action: "sharing.changed",
      app_id: app.id,
      detail: { visibility, run_role, editors },
    });
    if (!editorIds) return;
    await publish(trx, RIGHTS_CHANNEL, app.id);
    await trx.deleteFrom("app_editors").where("app_id", "=", app.id).execute();
    const rows = editorIds.map((user_id) => ({ app_id: app.id, user_id }));
    if (rows.length > 0) await trx.insertInto("app_editors").values(rows).execute();
  });
}

/** An App that stays public keeps its link. One that becomes public again gets a new one. */
async function setPublicLink(trx: Db, app_id: string, isPublic: boolean): Promise<void> {
  if (!isPublic) {
    await trx.updateTable("public_links").set({ token: null }).where("app_id", "=", app_id).execute();
    return;
  }
  const token = newId("form");
  await trx
    .insertInto("public_links")
    .values({ app_id, token })
    .onConflict((conflict) => conflict.column("app_id").doUpdateSet({ token }).where("public_links.token", "is", null))
    .execute();
}

async function requireMembers(db: Db, emails: string[]): Promise<string[]> {
  const ids = await memberIdsOf(db, emails);
  const issues = emails.flatMap((email, index) =>
    ids[index] ? [] : { path: `editors[${index}]`, message: notAMember(email) },
  );
  if (issues.length > 0) throw new Refusal("invalid", "Only members of the workspace can be editors.", issues);
  return [...new Set(ids.filter((id) => id !== undefined))];
}
