import { sql } from "kysely";
import type { SharedConnect } from "../../../../shared/connects/shared-connect.ts";
import { changesBetween } from "../../../../shared/team/audit.ts";
import { type Db, newId, storableText } from "../../../platform/db/index.ts";
import { invalidAt } from "../../../platform/rpc/index.ts";
import { dropSecretsOf } from "../../../tools/index.ts";
import { openServiceAccount } from "../../accounts/index.ts";
import { loadApp } from "../../apps/index.ts";
import { audited, recordAudit } from "../../audit/index.ts";
import { loadIntegrations } from "../integrations.ts";
import { SHARED_PREFIX } from "../lapse.ts";
import { endAtProvider, forgetConnect, holdShared, noSuchShared, type Person, providerViews } from "../own-connects.ts";
import { factsOfGrant, loadGrants } from "./app-grants.ts";
import { audienceOf, canReview, endGrant, type SharedRow } from "./granting.ts";

export function requireShared(db: Db, id: string): Promise<SharedRow> {
  return db
    .selectFrom("shared_connects")
    .selectAll()
    .where("id", "=", storableText(id))
    .executeTakeFirstOrThrow(noSuchShared);
}

export async function listShared(admin: Person): Promise<SharedConnect[]> {
  const views: SharedConnect[] = [];
  for (const row of await admin.db.selectFrom("shared_connects").selectAll().orderBy(sql`lower(name)`).execute())
    views.push(await viewShared(admin, row));
  return views;
}

export async function viewShared(admin: Person, { id, name, provider_id }: SharedRow): Promise<SharedConnect> {
  const { db } = admin;
  const grants: SharedConnect["grants"] = [];
  for (const grant of await loadGrants(db, { connect_id: id })) {
    const app = await loadApp(db, grant.app_id);
    const archived = app.archived_at !== null;
    grants.push({
      ...(await factsOfGrant(db, grant)),
      app: { id: app.id, name: app.name, archived },
      audience: await audienceOf(db, app),
      can_review: !archived && (await canReview(admin, grant)),
    });
  }
  const provider = (await providerViews(db, id)).find((view) => view.id === provider_id) ?? null;
  return { id, name, provider, grants };
}

/** It has no key until one is entered, or it is authorized. */
export async function makeShared({ db, actor }: Person, name: string, providerId: string): Promise<SharedRow> {
  const known = (await loadIntegrations(db)).map(({ id }) => id);
  if (!known.includes(providerId))
    throw invalidAt("provider", `The providers of this server are: ${known.join(", ")}.`);
  const row = { id: newId(SHARED_PREFIX), name, provider_id: providerId };
  const detail = { provider: providerId, shared_connect: name };
  await audited(db, { actor, action: "connect.shared_made", detail }, async (trx) => {
    await claimName(trx, row);
    await openServiceAccount(trx, row.id, name);
    await trx.insertInto("shared_connects").values(row).execute();
  });
  return row;
}

export function renameShared({ db, actor }: Person, shared: SharedRow, name: string): Promise<SharedRow> {
  return db.transaction().execute(async (trx) => {
    await claimName(trx, { ...shared, name });
    const old = await holdShared(trx, shared.id);
    await trx.updateTable("shared_connects").set({ name }).where("id", "=", shared.id).execute();
    const detail = { provider: shared.provider_id };
    if (old.name !== name)
      await recordAudit(trx, {
        actor,
        action: "connect.shared_renamed",
        detail,
        changes: changesBetween(old, { name }),
      });
    return { ...shared, name };
  });
}

async function claimName(trx: Db, { id, name }: SharedRow): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtext('shared connect names'))`.execute(trx);
  const taken = await trx
    .selectFrom("shared_connects")
    .select("name")
    .where(sql<boolean>`lower(name) = lower(${name})`)
    .where("id", "<>", id)
    .executeTakeFirst();
  if (taken) throw invalidAt("name", `There is a shared connect called “${taken.name}” already.`);
}

export async function deleteShared(
  admin: Person,
  { id, name, provider_id }: SharedRow,
): Promise<{ revoked_at_provider: boolean }> {
  const { db, secrets, actor } = admin;
  const detail = { provider: provider_id, shared_connect: name };
  const forgotten = await audited(db, { actor, action: "connect.shared_deleted", detail }, async (trx) => {
    await holdShared(trx, id);
    const gone = await forgetConnect({ db: trx, secrets }, id, provider_id);
    // A key that a restore has lost leaves a row behind.
    await dropSecretsOf(trx, id);
    for (const grant of await loadGrants(trx, { connect_id: id })) await endGrant(trx, actor, grant);
    await trx.deleteFrom("shared_connects").where("id", "=", id).execute();
    return gone;
  });
  const integration = (await loadIntegrations(db)).find((known) => known.id === provider_id);
  return {
    revoked_at_provider: Boolean(forgotten && integration && (await endAtProvider(admin, integration, forgotten))),
  };
}
