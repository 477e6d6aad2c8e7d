import { sql } from "kysely";
import { z } from "zod";
import { type Switches, VISIBILITIES, visibilityOf } from "../../../shared/app/visibility.ts";
import { changesBetween } from "../../../shared/team/audit.ts";
import { recheckStandIns } from "../../kernel/index.ts";
import { type Db, inTransaction } from "../../platform/db/index.ts";
import { publish } from "../../platform/pubsub/index.ts";
import { type Actor, invalidAt, Refusal } from "../../platform/rpc/index.ts";
import { memberIdsOf, notAMember, usersView } from "../accounts/index.ts";
import { audited, recordAudit } from "../audit/index.ts";
import { type AppRow, auditedApp, type FeatureCaller, lockApp, RIGHTS_CHANNEL, requireApp } from "./access.ts";

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** In the transaction that turns an App's public link on. */
    onPublicLinkOn?(trx: Db, appId: string): Promise<void>;
    /** In the transaction that closes the address of an App's public link for good. */
    onPublicLinkEnded?(trx: Db, appId: string): Promise<void>;
  }
}

/** What is left out stays as it is. */
export const sharingSchema = z.strictObject({
  id: z.string(),
  shared_with_team: z.boolean().optional().describe("Whether every member can open and fork it"),
  public_link: z.boolean().optional().describe("Whether its form is open to anyone who has the address"),
  visibility: z.enum(VISIBILITIES).optional().describe("Sets both switches, unless it has this visibility already"),
  run_role: z.enum(["everyone", "admins", "members"]).optional(),
  editors: z.array(z.string()).max(1000).optional(),
});
export type Sharing = z.output<typeof sharingSchema>;

export function shareApp({ db, actor, features }: FeatureCaller, sharing: Sharing): Promise<void> {
  return inTransaction(db, async (trx) => {
    await lockApp(trx, (await requireApp(trx, actor, sharing.id, "own")).id);
    const app = await requireApp(trx, actor, sharing.id, "own");
    if (app.archived_at) throw new Refusal("not_found", `${app.name} is archived. Restore it before you share it.`);
    const before = await settingsOf(trx, app);
    const switches = switchesAfter(app, sharing);
    await trx
      .updateTable("apps")
      .set({ ...switches, run_role: sharing.run_role, ...(!switches.shared_with_team && { published_at: null }) })
      .where("id", "=", app.id)
      .execute();
    if (switches.public_link) for (const feature of features) await feature.onPublicLinkOn?.(trx, app.id);
    if (endsLink(app, sharing)) for (const feature of features) await feature.onPublicLinkEnded?.(trx, app.id);
    if (sharing.editors) await setEditors(trx, app, sharing.editors);
    const changes = changesBetween(before, await settingsOf(trx, await requireApp(trx, actor, app.id, "own")));
    const detail = { visibility: sharing.visibility, run_role: sharing.run_role, editors: sharing.editors };
    await recordAudit(trx, { actor, action: "sharing.changed", app: auditedApp(app.id), detail, changes });
  });
}

/** Programs revoke an address by narrowing the visibility. Only the switch keeps it for later. */
export function endsLink(app: Switches, { visibility, public_link }: Sharing): boolean {
  return app.public_link && public_link === undefined && visibility !== undefined && visibility !== "public";
}

function switchesAfter(app: AppRow, { visibility, ...given }: Sharing): Switches {
  const implied =
    visibility === undefined || visibility === visibilityOf(app)
      ? app
      : {
          shared_with_team: visibility === "team" || (visibility === "public" && app.published_at !== null),
          public_link: visibility === "public",
        };
  const { shared_with_team = implied.shared_with_team, public_link = implied.public_link } = given;
  const outcome = visibilityOf({ shared_with_team, public_link });
  if (visibility !== undefined && visibility !== outcome) {
    throw invalidAt(
      "visibility",
      `These switches make the App “${outcome}”, not “${visibility}”. Leave \`visibility\` out.`,
    );
  }
  return { shared_with_team, public_link };
}

async function settingsOf(
  db: Db,
  app: AppRow,
): Promise<Required<Omit<Sharing, "id" | "visibility">> & { published: boolean }> {
  const { shared_with_team, public_link, run_role } = app;
  const editors = await editorEmailsOf(db, app.id);
  return { shared_with_team, public_link, run_role, editors, published: app.published_at !== null };
}

/** Without the owner's. */
export async function editorEmailsOf(db: Db, appId: string): Promise<string[]> {
  const editors = await db
    .selectFrom("app_editors")
    .innerJoin(usersView, "users.id", "user_id")
    .select("email")
    .where("app_id", "=", appId)
    .orderBy("email")
    .execute();
  return editors.map(({ email }) => email);
}

async function setEditors(trx: Db, app: AppRow, emails: string[]): Promise<void> {
  const ids = await memberIdsOf(trx, emails);
  const issues = emails.flatMap((email, index) =>
    ids[index] ? [] : { path: `editors[${index}]`, message: notAMember(email) },
  );
  if (issues.length > 0) throw new Refusal("invalid", "Only members of the workspace can be editors.", issues);
  await publish(trx, RIGHTS_CHANNEL, app.id);
  await recheckStandIns(trx);
  await trx.deleteFrom("app_editors").where("app_id", "=", app.id).execute();
  const rows = [...new Set(ids)].flatMap((user_id) =>
    user_id && user_id !== app.owner_id ? { app_id: app.id, user_id } : [],
  );
  if (rows.length > 0) await trx.insertInto("app_editors").values(rows).execute();
}

/** A template is open to the team. */
export async function publishApp(db: Db, actor: Actor, appId: string): Promise<void> {
  const { id, name, archived_at, published_at, shared_with_team } = await requireApp(db, actor, appId, "own");
  if (archived_at) throw new Refusal("not_found", `${name} is archived. Restore it before you publish it.`);
  if (published_at) return;
  const changes = changesBetween({ shared_with_team }, { shared_with_team: true });
  await audited(db, { actor, action: "sharing.published", app: auditedApp(id), changes }, (trx) =>
    trx.updateTable("apps").set({ published_at: sql`now()`, shared_with_team: true }).where("id", "=", id).execute(),
  );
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
