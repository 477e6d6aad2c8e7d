import { sql } from "kysely";
import { z } from "zod";
import type { Db } from "../../platform/db/index.ts";
import { publish } from "../../platform/pubsub/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { memberIdsOf, notAMember } from "../accounts/index.ts";
import { audited, recordAudit } from "../audit/index.ts";
import { auditedApp, type FeatureCaller, RIGHTS_CHANNEL, requireApp } from "./access.ts";

/** What is left out stays as it is. */
export const sharingSchema = z.strictObject({
  id: z.string(),
  visibility: z.enum(["private", "team", "public"]).optional(),
  run_role: z.enum(["everyone", "admins", "members"]).optional(),
  editors: z.array(z.string()).max(1000).optional(),
});

export async function shareApp(
  { db, actor, features }: FeatureCaller,
  sharing: z.output<typeof sharingSchema>,
): Promise<void> {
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
    if (visibility) for (const feature of features) await feature.onVisibilitySet?.(trx, app.id, visibility);
    await recordAudit(trx, {
      actor,
      action: "sharing.changed",
      app: auditedApp(app.id),
      detail: { visibility, run_role, editors },
    });
    if (!editorIds) return;
    await publish(trx, RIGHTS_CHANNEL, app.id);
    await trx.deleteFrom("app_editors").where("app_id", "=", app.id).execute();
    const rows = editorIds.map((user_id) => ({ app_id: app.id, user_id }));
    if (rows.length > 0) await trx.insertInto("app_editors").values(rows).execute();
  });
}

async function requireMembers(db: Db, emails: string[]): Promise<string[]> {
  const ids = await memberIdsOf(db, emails);
  const issues = emails.flatMap((email, index) =>
    ids[index] ? [] : { path: `editors[${index}]`, message: notAMember(email) },
  );
  if (issues.length > 0) throw new Refusal("invalid", "Only members of the workspace can be editors.", issues);
  return [...new Set(ids.filter((id) => id !== undefined))];
}

/** A template is open to the team, so a private App stops being private. */
export async function publishApp(db: Db, actor: Actor, appId: string): Promise<void> {
  const { id, name, archived_at, published_at } = await requireApp(db, actor, appId, "own");
  if (archived_at) throw new Refusal("not_found", `${name} is archived. Restore it before you publish it.`);
  if (!published_at) {
    await audited(db, { actor, action: "sharing.published", app: auditedApp(id) }, (trx) =>
      trx
        .updateTable("apps")
        .set({ published_at: sql`now()`, visibility: sql`coalesce(nullif(visibility, 'private'), 'team')` })
        .where("id", "=", id)
        .execute(),
    );
  }
}

/** The App stays shared, so that its forks can go on pulling from it. */
export async function unpublishApp(db: Db, actor: Actor, appId: string): Promise<void> {
  const { id, published_at } = await requireApp(db, actor, appId, "own");
  if (published_at) {
    await audited(db, { actor, action: "sharing.unpublished", app: auditedApp(id) }, (trx) =>
      trx.updateTable("apps").set({ published_at: null }).where("id", "=", id).execute(),
    );
  }
}
