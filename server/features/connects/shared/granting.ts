import { createHash } from "node:crypto";
import { impersonal } from "../../../../shared/connects/impersonal.ts";
import type { Grant } from "../../../../shared/connects/readiness.ts";
import {
  ALERTS_PROVIDER,
  type Audience,
  type GrantReview,
  type Purposes,
} from "../../../../shared/connects/shared-connect.ts";
import { type AuditDetail, changesBetween } from "../../../../shared/team/audit.ts";
import { type Db, newId, storableJson, storableText } from "../../../platform/db/index.ts";
import { type Actor, type Context, Refusal, type Services } from "../../../platform/rpc/index.ts";
import { findUser, namesOfUsers, openServiceAccount } from "../../accounts/index.ts";
import {
  type AppRow,
  auditedApp,
  editorIdsOf,
  findApp,
  loadApp,
  lockApp,
  requireApp,
  runningVersion,
} from "../../apps/index.ts";
import { recordAudit } from "../../audit/index.ts";
import { notify, retractNotices } from "../../notices/index.ts";
import { appTree, stagesOf } from "../consent/app-tree.ts";
import { grantsPermission, isPermission } from "../consent/grants.ts";
import { needsOf } from "../consent/needs.ts";
import { requireIntegration } from "../integrations.ts";
import { holdShared, providerViews } from "../own-connects.ts";
import { ASK_AGAIN, checkPurposes, type GrantRow, grantPath, grantTopic, loadGrants } from "./app-grants.ts";
import { beyond, describeReach, wordsFor } from "./coverage.ts";
import { closeRequest, factsOfRequest, findRequest, versionsToGrant } from "./requests.ts";

type Admin = Pick<Services, "db" | "skills"> & { actor: Actor };

interface Subject {
  app_id: string;
  with_draft: boolean;
}

declare module "../../../platform/rpc/feature.ts" {
  interface Feature {
    /** An App is about to get another shared connect in place of one that it can still use. */
    beforeGrantReplaced?(services: Services, appId: string, signal: AbortSignal): Promise<void>;
    /** In the grant's transaction. */
    onGranted?(services: Pick<Services, "db" | "now">, appId: string): Promise<void>;
  }
}

export interface SharedRow {
  id: string;
  name: string;
  provider_id: string;
}

export async function audienceOf(db: Db, app: Omit<AppRow, "is_editor">): Promise<Audience> {
  const others = (await editorIdsOf(db, app.id)).filter((id) => id !== app.owner_id);
  const names = others.length > 0 ? await namesOfUsers(db, others) : [];
  return { editors: [app.owner_name, ...names], runners: app.shared_with_team ? app.run_role : "editors" };
}

/** An admin has no rights over a private App. A request shows it to them as the editor who asked sees it. */
async function viewerFor({ db, actor }: Admin, appId: string, requestedBy: string | undefined): Promise<Actor> {
  if (requestedBy === undefined) return actor;
  const editor = (await editorIdsOf(db, appId)).includes(requestedBy) && (await findUser(db, { id: requestedBy }));
  return editor || openServiceAccount(db, appId);
}

export async function canReview({ db, actor }: Pick<Admin, "db" | "actor">, grant: GrantRow): Promise<boolean> {
  return Boolean((await findApp(db, actor, grant.app_id)) ?? (await findRequest(db, grant)));
}

/** With the versions that run now, by App id, which unattended runs can stay on. */
export async function reviewGrant(
  admin: Admin,
  shared: SharedRow,
  { app_id: appId, with_draft }: Subject,
): Promise<GrantReview & { running: Record<string, number> }> {
  const { db } = admin;
  const key = { app_id: storableText(appId), provider_id: shared.provider_id };
  const request = await findRequest(db, key);
  const viewer = await viewerFor(admin, key.app_id, request?.requested_by);
  const app = await requireApp(db, viewer, appId, "read");
  if (with_draft) await requireApp(db, admin.actor, appId, "edit");
  // A skill that is not approved is one person's, and no part of what the App may do.
  const skills = admin.skills.describe(null);
  const sources = await versionsToGrant(db, app, request?.with_draft === true || with_draft);
  const tree = await appTree(db, viewer, sources);
  const reach = await describeReach(db, skills, viewer, tree);
  const provider = (await providerViews(db, shared.id)).find(({ id }) => id === shared.provider_id);
  if (!provider) throw new Refusal("conflict", `The provider of “${shared.name}” has been removed.`);
  const need = needsOf(stagesOf(tree), skills, []).find(({ id }) => id === provider.id);
  const old = (await loadGrants(db, key)).find(({ connect_id }) => connect_id !== null);
  const same = old?.connect_id === shared.id && old.for_runs ? old : undefined;
  const fresh = same ? beyond(same, reach) : [];
  const audience = await audienceOf(db, app);

  const asked = [old, request].flatMap((purposes) => purposes ?? []);
  const for_runs =
    asked.length > 0 ? asked.some((each) => each.for_runs) : need !== undefined || provider.id !== ALERTS_PROVIDER;
  const watches = provider.permissions.filter(
    (permission) =>
      permission.effect === "read" &&
      (asked.some((each) => each.watches.includes(permission.id)) ||
        (!old &&
          (need
            ? grantsPermission(reach, provider.id, permission)
            : !request && provider.mailbox?.permission === permission.id))),
  );
  const shown = [shared.id, reach.map((each) => each.key), audience];
  return {
    app: { id: app.id, name: app.name },
    versions: sources.map(({ version }) => version),
    reach: reach.map((each) => ({ ...each, is_new: fresh.includes(each) })),
    dropped: same ? beyond({ reach }, same.reach).map(wordsFor) : [],
    audience,
    is_used: need !== undefined,
    lacking: provider.permissions
      .filter(
        ({ id }) => need?.permissions.includes(id) && provider.connect && !provider.connect.permissions.includes(id),
      )
      .map(({ label }) => impersonal(label)),
    replaces: old && old.connect_id !== shared.id ? old.name : null,
    request: request ? await factsOfRequest(db, request) : null,
    suggested: {
      for_runs,
      for_alerts: provider.id === ALERTS_PROVIDER && (asked.length === 0 || asked.some((each) => each.for_alerts)),
      watches: for_runs ? watches.map(({ id }) => id) : [],
    },
    fingerprint: createHash("sha256").update(JSON.stringify(shown)).digest("base64url"),
    running: Object.fromEntries(
      tree.flatMap(({ row, version }) => (row && version === runningVersion(row) ? [[row.id, version]] : [])),
    ),
  };
}

/** The grant holds what was shown and no more, so what an older version did beyond that ends here. */
export async function grantToApp(
  admin: Context & Admin,
  shared: SharedRow,
  given: Subject & Purposes & { fingerprint: string },
): Promise<void> {
  const { db, actor, features, now, http } = admin;
  const review = await reviewGrant(admin, shared, given);
  if (review.fingerprint !== given.fingerprint)
    throw new Refusal("conflict", "The App has changed since this was shown. Look at it again before you grant it.");
  const provider = await requireIntegration(db, shared.provider_id);
  const purposes = checkPurposes(provider, given);
  const reach = purposes.for_runs ? review.reach.map(({ is_new: _, ...each }) => each) : [];
  const key = { app_id: review.app.id, provider_id: provider.id };
  if (review.replaces)
    for (const feature of features) await feature.beforeGrantReplaced?.(admin, key.app_id, http.signal);
  await db.transaction().execute(async (trx) => {
    const { name } = await holdShared(trx, shared.id);
    await lockApp(trx, key.app_id);
    const [old] = await loadGrants(trx, key);
    await trx
      .deleteFrom("shared_grants")
      .where((eb) => eb.and(key))
      .execute();
    await trx
      .insertInto("shared_grants")
      .values({
        ...{ ...key, ...purposes, connect_id: shared.id, granted_by: actor.id },
        id: old?.connect_id === shared.id ? old.id : newId("grant"),
        reach: storableJson(reach),
        runners: review.audience.runners,
        versions: JSON.stringify(review.running),
      })
      .execute();
    await closeRequest(trx, key);
    for (const feature of features) await feature.onGranted?.({ db: trx, now }, key.app_id);
    await recordAudit(trx, {
      ...{ actor, action: "connect.granted", app: auditedApp(key.app_id) },
      detail: { provider: provider.id, shared_connect: name, version: review.running[key.app_id] },
      changes: changesBetween(
        old?.connect_id ? auditedGrant(old) : undefined,
        auditedGrant({ ...purposes, name, reach, runners: review.audience.runners }),
      ),
    });
    // A refusal that is still unread would count as a second grant.
    await retractNotices(trx, grantTopic(key), key.app_id);
    await notify(trx, {
      ...{
        user_id: key.app_id,
        app_id: key.app_id,
        topic: grantTopic(key),
        kind: "grant",
        path: grantPath(key.app_id),
      },
      title: `${actor.name} granted “${name}” to ${review.app.name}`,
      body: purposes.for_runs
        ? `Every run of it now uses this shared connect for ${provider.name}, in place of the runner's own.`
        : "Its alerts can now go to a Slack channel.",
    });
  });
}

/** Hosts, reviewers and names are part of a definition, which the log does not hold, so those are only counted. */
function auditedGrant({
  name,
  for_runs,
  for_alerts,
  watches,
  reach,
  runners,
}: Purposes & Pick<GrantRow, "name" | "reach" | "runners">): AuditDetail {
  const count = (kind: Grant["kind"]): number => reach.filter((each) => each.kind === kind).length;
  const permissions = reach.filter(isPermission);
  return {
    ...{ shared_connect: name, for_runs, for_alerts, watches, runners },
    permissions: permissions.map(({ label }) => label),
    tables: count("read") + count("write") - permissions.length,
    hosts: count("host"),
    skills: count("skill"),
    child_apps: count("app"),
    reviewers: count("reviewer"),
  };
}

export function revokeGrant(db: Db, actor: Actor, shared: SharedRow, appId: string): Promise<void> {
  return db.transaction().execute(async (trx) => {
    await holdShared(trx, shared.id);
    const [grant] = await loadGrants(trx, { connect_id: shared.id, app_id: storableText(appId) });
    if (!grant) throw new Refusal("not_found", `“${shared.name}” is not granted to that App.`);
    await endGrant(trx, actor, grant);
  });
}

/** In a transaction that holds the shared connect. */
export async function endGrant(trx: Db, actor: Actor, grant: GrantRow): Promise<void> {
  const { id, app_id, provider_id, name, for_runs } = grant;
  const ended = { connect_id: null, revoked_name: name, reach: "[]", watches: [], for_alerts: false };
  if (for_runs) await trx.updateTable("shared_grants").set(ended).where("id", "=", id).execute();
  else await trx.deleteFrom("shared_grants").where("id", "=", id).execute();
  const detail = { provider: provider_id, shared_connect: name };
  await recordAudit(trx, { actor, action: "connect.grant_revoked", app: auditedApp(app_id), detail });
  await notify(trx, {
    ...{ user_id: app_id, app_id, topic: grantTopic(grant), kind: "grant", path: grantPath(app_id) },
    title: `${actor.name} took “${name}” from ${(await loadApp(trx, app_id)).name}`,
    body: `${for_runs ? "Its runs and triggers that need this shared connect have stopped." : "Its alerts no longer reach Slack."} ${ASK_AGAIN}`,
  });
}
