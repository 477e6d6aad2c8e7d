import type { Selectable } from "kysely";
import { resolveArtifactReferences } from "../../../../shared/app/artifact-references.ts";
import type { AppConnect, GrantRequest, Purposes, RequestFacts } from "../../../../shared/connects/shared-connect.ts";
import { type Database, type Db, storableText } from "../../../platform/db/index.ts";
import { type Actor, Refusal } from "../../../platform/rpc/index.ts";
import { usersView } from "../../accounts/index.ts";
import {
  type AppRow,
  appsView,
  auditedApp,
  type Caller,
  loadDefinition,
  loadDraft,
  lockApp,
  requireApp,
  runningVersion,
} from "../../apps/index.ts";
import { audited, recordAudit } from "../../audit/index.ts";
import { notify, retractNotices } from "../../notices/index.ts";
import { type AppSource, appTree, personOf } from "../consent/app-tree.ts";
import { loadIntegrations, requireIntegration } from "../integrations.ts";
import { providerViews } from "../own-connects.ts";
import { type AppAndProvider, checkPurposes, factsOfGrant, grantPath, grantTopic, loadGrants } from "./app-grants.ts";
import { connectOf, excessOf, providersUsedBy, wordsFor } from "./coverage.ts";

type RequestRow = Selectable<Database["grant_requests"]>;

function requestTopic({ app_id, provider_id }: AppAndProvider): string {
  return `grant-request:${app_id}:${provider_id}`;
}

/** The version that runs, the latest one, which may be about to go live, and if asked the draft. */
export async function versionsToGrant(
  db: Db,
  app: Pick<AppRow, "id" | "live_version" | "current_version">,
  withDraft: boolean,
): Promise<AppSource[]> {
  const sources: AppSource[] = [];
  for (const version of new Set([runningVersion(app), app.current_version]))
    sources.push({ appId: app.id, version, definition: await loadDefinition(db, app.id, version) });
  if (withDraft)
    sources.push({ appId: app.id, version: null, definition: resolveArtifactReferences(await loadDraft(db, app.id)) });
  return sources;
}

export function findRequest(db: Db, { app_id, provider_id }: AppAndProvider): Promise<RequestRow | undefined> {
  return db
    .selectFrom("grant_requests")
    .selectAll()
    .where((eb) => eb.and({ app_id, provider_id }))
    .executeTakeFirst();
}

export async function factsOfRequest(db: Db, request: RequestRow): Promise<RequestFacts> {
  const { for_runs, for_alerts, watches, note, requested_by, requested_at } = request;
  const { name } = await personOf(db, requested_by);
  return { for_runs, for_alerts, watches, note, by: name, requested_at: requested_at.toISOString() };
}

/** Every provider, with what the App has been granted there or has asked for. */
export async function listAppConnects(
  { db, actor, capabilities: { skills } }: Caller,
  appId: string,
): Promise<AppConnect[]> {
  const app = await requireApp(db, actor, appId, "edit");
  const sources = await versionsToGrant(db, app, true);
  const [saved, all] = [await appTree(db, actor, sources.slice(0, -1)), await appTree(db, actor, sources)];
  const used = providersUsedBy(all, skills);
  const grants = await loadGrants(db, { app_id: app.id });
  const requests = await db.selectFrom("grant_requests").selectAll().where("app_id", "=", app.id).execute();
  const connects: AppConnect[] = [];
  for (const view of await providerViews(db, null)) {
    const grant = grants.find(({ provider_id }) => provider_id === view.id);
    const request = requests.find(({ provider_id }) => provider_id === view.id);
    const is_used = used.includes(view.id);
    const binds = grant?.connect_id && grant.for_runs && (is_used || grant.watches.length > 0);
    const wants_more = binds ? (await excessOf(db, skills, actor, saved, grant)).map(wordsFor) : [];
    const isWider = app.shared_with_team && grant?.runners !== "everyone" && grant?.runners !== app.run_role;
    if (binds && is_used && isWider) wants_more.push("Be run by those whom it has been opened to since");
    const withDraft = binds ? (await excessOf(db, skills, actor, all, grant)).map(wordsFor) : [];
    connects.push({
      provider: { ...view, connect: await connectOf(db, grant) },
      is_used,
      grant: grant
        ? {
            ...(await factsOfGrant(db, grant)),
            ...{ name: grant.name, revoked: grant.connect_id === null, wants_more },
            draft_wants_more: withDraft.filter((words) => !wants_more.includes(words)),
          }
        : null,
      request: request ? await factsOfRequest(db, request) : null,
    });
  }
  return connects;
}

interface Asking extends Purposes {
  app_id: string;
  provider: string;
  note: string;
  with_draft: boolean;
}

/** From here on, admins see the App's name and reach, even if it is private. */
export async function requestGrant({ db, actor }: Caller, asking: Asking): Promise<void> {
  const app = await requireApp(db, actor, asking.app_id, "edit");
  const provider = await requireIntegration(db, asking.provider);
  const purposes = checkPurposes(provider, asking);
  const key = { app_id: app.id, provider_id: provider.id };
  const note = storableText(asking.note);
  const row = { ...purposes, note, with_draft: asking.with_draft, requested_by: actor.id, requested_at: new Date() };
  const detail = { provider: provider.id, ...purposes };
  await audited(db, { actor, action: "connect.grant_requested", app: auditedApp(app.id), detail }, async (trx) => {
    await lockApp(trx, app.id);
    await trx
      .insertInto("grant_requests")
      .values({ ...key, ...row })
      .onConflict((conflict) => conflict.columns(["app_id", "provider_id"]).doUpdateSet(row))
      .execute();
    const admins = await trx
      .selectFrom(usersView)
      .select("id")
      .where("role", "=", "admin")
      .where("removed_at", "is", null)
      .where("id", "<>", actor.id)
      .orderBy("id")
      .execute();
    for (const { id } of admins) {
      await notify(trx, {
        ...{
          user_id: id,
          app_id: app.id,
          topic: requestTopic(key),
          kind: "grant",
          path: "/settings/connects#shared-connects",
        },
        title: `${actor.name} asks for a shared ${provider.name} connect for ${app.name}`,
        body: note || "See what the App would do with it, and grant or decline.",
      });
    }
  });
}

export async function listRequests(db: Db): Promise<GrantRequest[]> {
  const rows = await db
    .selectFrom("grant_requests")
    .innerJoin(appsView, "apps.id", "app_id")
    .selectAll("grant_requests")
    .select("apps.name as app_name")
    .where("archived_at", "is", null)
    .orderBy("requested_at")
    .execute();
  const providers = await loadIntegrations(db);
  const requests: GrantRequest[] = [];
  for (const row of rows) {
    const name = providers.find(({ id }) => id === row.provider_id)?.name ?? row.provider_id;
    const app = { id: row.app_id, name: row.app_name };
    requests.push({ ...(await factsOfRequest(db, row)), app, provider: { id: row.provider_id, name } });
  }
  return requests;
}

/** False where there was none. */
export async function closeRequest(trx: Db, { app_id, provider_id }: AppAndProvider): Promise<boolean> {
  const { numDeletedRows } = await trx
    .deleteFrom("grant_requests")
    .where((eb) => eb.and({ app_id, provider_id }))
    .executeTakeFirst();
  await retractNotices(trx, requestTopic({ app_id, provider_id }), app_id);
  return numDeletedRows > 0n;
}

export async function declineRequest(
  db: Db,
  actor: Actor,
  appId: string,
  providerId: string,
  note: string,
): Promise<void> {
  const key = { app_id: storableText(appId), provider_id: storableText(providerId) };
  const request = (await listRequests(db)).find(({ app, provider }) => app.id === appId && provider.id === providerId);
  const event = {
    actor,
    action: "connect.grant_declined",
    app: auditedApp(key.app_id),
    detail: { provider: key.provider_id },
  } as const;
  await audited(db, event, async (trx) => {
    if (!request || !(await closeRequest(trx, key))) throw new Refusal("not_found", "There is no such request.");
    await notify(trx, {
      ...{ user_id: appId, app_id: appId, topic: grantTopic(key), kind: "grant", path: grantPath(appId) },
      title: `${actor.name} declined a shared ${request.provider.name} connect for ${request.app.name}`,
      body: note || "What was granted before, if anything, stays as it is.",
    });
  });
}

/** Withdraws the request, or gives the grant up, after which each runner's own connect is used again. */
export async function giveUp(
  { db, actor }: Caller,
  appId: string,
  providerId: string,
  what: "request" | "grant",
): Promise<void> {
  const app = await requireApp(db, actor, appId, "edit");
  const key = { app_id: app.id, provider_id: storableText(providerId) };
  await db.transaction().execute(async (trx) => {
    await lockApp(trx, app.id);
    const [grant] = what === "grant" ? await loadGrants(trx, key) : [];
    if (what === "grant" ? !grant : !(await closeRequest(trx, key)))
      throw new Refusal("not_found", `${app.name} has no such ${what}.`);
    if (grant) {
      await trx.deleteFrom("shared_grants").where("id", "=", grant.id).execute();
      await retractNotices(trx, grantTopic(key), app.id);
    }
    const detail = { provider: key.provider_id, shared_connect: grant?.name };
    await recordAudit(trx, { actor, action: "connect.grant_given_up", app: auditedApp(app.id), detail });
  });
}
