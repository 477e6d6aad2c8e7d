import { sql } from "kysely";
import { type AlertSettings, alertKindSchema, DEFAULT_REVIEW_MINUTES } from "../../../shared/team/alert.ts";
import { type AuditDetail, changesBetween } from "../../../shared/team/audit.ts";
import type { Dependent } from "../../../shared/team/dependent.ts";
import { isGroupId, nameInWords } from "../../../shared/team/directory.ts";
import { type Db, view } from "../../platform/db/index.ts";
import { type Actor, invalidAt } from "../../platform/rpc/index.ts";
import {
  type AccessChange,
  appsView,
  auditedApp,
  editorIdsOf,
  type Loss,
  loadApp,
  lockApp,
  type Removal,
} from "../apps/index.ts";
import { recordAudit } from "../audit/index.ts";
import { findPeople, loadDirectory, requireNames } from "../groups/index.ts";
import { retractNotices } from "../notices/index.ts";

export const alertSettingsView = view("alert_settings", ["app_id", "review_minutes"]);

export const settingsPath = (appId: string): string => `/apps/${appId}/settings#alerts`;
export const slackTopic = (appId: string): string => `slack:${appId}`;

export async function findSettings(db: Db, appId: string): Promise<AlertSettings & { slack_error: string | null }> {
  const row = await db.selectFrom("alert_settings").selectAll().where("app_id", "=", appId).executeTakeFirst();
  const { editors = true, people = [], muted = [], review_minutes = DEFAULT_REVIEW_MINUTES } = row ?? {};
  const { slack_channel = null, slack_error = null } = row ?? {};
  const kinds = alertKindSchema.options.filter((kind) => !muted.includes(kind));
  return { editors, people, slack_channel, kinds, review_minutes, slack_error };
}

/** Those of `people` who get nothing, since they cannot open the App. */
export async function unreachedOf(db: Db, appId: string, people: string[]): Promise<{ id: string; name: string }[]> {
  if (people.length === 0 || (await loadApp(db, appId)).shared_with_team) return [];
  const editors = await editorIdsOf(db, appId);
  return (await findPeople(db, people)).filter(({ id }) => !editors.includes(id));
}

export async function alertLosses(db: Db, { after, shutOut }: AccessChange): Promise<Loss[]> {
  if (after.archived_at || shutOut.length === 0) return [];
  const unreached = await unreachedOf(db, after.id, (await findSettings(db, after.id)).people);
  const names = shutOut.filter(({ id }) => unreached.some((person) => person.id === id)).map(({ name }) => name);
  const message = `Its alerts will no longer reach ${new Intl.ListFormat("en").format(names)}.`;
  return names.length === 0 ? [] : [{ kind: "alerts", message }];
}

/** Changes what `edit` names and no more. Checks no rights. */
export function saveSettings(db: Db, actor: Actor, app_id: string, edit: Partial<AlertSettings>): Promise<void> {
  return db.transaction().execute(async (trx) => {
    await lockApp(trx, app_id);
    const old = await findSettings(trx, app_id);
    const { editors = old.editors, slack_channel = old.slack_channel, review_minutes = old.review_minutes } = edit;
    const people = edit.people ? await requireNames(trx, "people", edit.people) : old.people;
    const added = people.filter((name) => !old.people.includes(name) && !isGroupId(name));
    const [outsider] = await unreachedOf(trx, app_id, added);
    if (outsider) {
      const remedy = "Share it with the team, or make them an editor.";
      throw invalidAt("people", `${outsider.name} cannot open this App, so they cannot get its alerts. ${remedy}`);
    }
    if (!editors && people.length === 0 && slack_channel === null)
      throw invalidAt("editors", "Nobody would be told. Keep the editors, or name a person, a group or a channel.");

    const muted = alertKindSchema.options.filter((kind) => !(edit.kinds ?? old.kinds).includes(kind));
    const isMoved = slack_channel !== old.slack_channel;
    const row = {
      app_id,
      editors,
      people,
      slack_channel,
      muted,
      review_minutes,
      ...(isMoved && { slack_error: null }),
    };
    await trx
      .insertInto("alert_settings")
      .values(row)
      .onConflict((conflict) => conflict.column("app_id").doUpdateSet(row))
      .execute();
    if (isMoved) {
      // The new channel has heard nothing yet.
      const unheard = { posted_open: null, posted_at: null, retry_at: null };
      await trx.updateTable("alerts").set(unheard).where("app_id", "=", app_id).execute();
      await retractNotices(trx, slackTopic(app_id), app_id);
    }
    await auditChange(trx, actor, app_id, old);
  });
}

async function auditChange(trx: Db, actor: Actor, appId: string, old: AlertSettings): Promise<void> {
  const directory = await loadDirectory(trx);
  const inWords = ({ editors, people, slack_channel, kinds, review_minutes }: AlertSettings): AuditDetail => ({
    ...{ editors, slack_channel, kinds, review_minutes },
    people: people.map((name) => (isGroupId(name) ? nameInWords(name, directory) : name)),
  });
  const changes = changesBetween(inWords(old), inWords(await findSettings(trx, appId)));
  if (Object.keys(changes).length === 0) return;
  await recordAudit(trx, { actor, action: "app.alerts_changed", app: auditedApp(appId), changes });
}

/** `name` is a member's address or a group's id. */
export function appsNaming(db: Db, name: string): Promise<{ id: string; name: string }[]> {
  return db
    .selectFrom("alert_settings")
    .innerJoin(appsView, "apps.id", "app_id")
    .select(["apps.id", "apps.name"])
    .where(sql<boolean>`${name} = any(people)`)
    .orderBy("apps.id")
    .execute();
}

export async function alertDependents({ db, member, heir }: Removal): Promise<Dependent[]> {
  const dependents: Dependent[] = [];
  for (const { id, name } of await appsNaming(db, member.email)) {
    const inherits = (await loadApp(db, id)).owner_id === member.id;
    const isShutOut = !inherits && (await unreachedOf(db, id, [heir.email])).length > 0;
    const note = isShutOut ? `${heir.name} gets none until the App is shared with them.` : undefined;
    dependents.push({ kind: "alert", name, app_id: id, fate: "passes", note, path: settingsPath(id) });
  }
  return dependents;
}

export async function passAlertsOn(trx: Db, { actor, member, heir }: Removal): Promise<void> {
  for (const { id } of await appsNaming(trx, member.email)) {
    await lockApp(trx, id);
    const old = await findSettings(trx, id);
    const people = [...new Set(old.people.map((name) => (name === member.email ? heir.email : name)))];
    await trx.updateTable("alert_settings").set({ people }).where("app_id", "=", id).execute();
    await auditChange(trx, actor, id, old);
  }
}
