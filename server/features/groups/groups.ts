import { sql } from "kysely";
import { z } from "zod";
import { changesBetween } from "../../../shared/team/audit.ts";
import type { Group } from "../../../shared/team/directory.ts";
import { type Db, newId, storableText } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { memberIdsOf, notAMember, usersView } from "../accounts/index.ts";
import { recordAudit } from "../audit/index.ts";

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** The ids of the Apps for which the feature names the group. */
    appsNamingGroup?(db: Db, groupId: string): Promise<string[]>;
  }
}

export const groupFormSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1, "Give the group a name.")
    .max(100, "Use at most 100 characters.")
    .transform(storableText),
  members: z.array(z.string().max(254)).max(1000, "A group has at most 1,000 members.").describe("Their addresses"),
});
type GroupForm = z.output<typeof groupFormSchema>;

/** By name. With `ids`, only those. */
export async function listGroups(db: Db, ids?: string[]): Promise<Group[]> {
  const rows = await db
    .selectFrom("groups")
    .leftJoin("group_members", "group_id", "groups.id")
    .leftJoin(usersView, (join) => join.onRef("users.id", "=", "user_id").on("removed_at", "is", null))
    .select(["groups.id", "groups.name", "users.id as user_id", "users.name as user_name", "users.email"])
    .where("deleted_at", "is", null)
    .$if(ids !== undefined, (query) => query.where(sql<boolean>`groups.id = any(${ids?.map(storableText)})`))
    .orderBy(sql`lower(groups.name)`)
    .orderBy(sql`lower(users.name)`)
    .execute();
  const groups = new Map<string, Group>();
  for (const { id, name, user_id, user_name, email } of rows) {
    const group = groups.get(id) ?? { id, name, members: [] };
    if (user_id !== null && user_name !== null && email !== null)
      group.members.push({ id: user_id, name: user_name, email });
    groups.set(id, group);
  }
  return [...groups.values()];
}

export async function requireGroup(db: Db, id: string): Promise<Group> {
  const [group] = await listGroups(db, [id]);
  if (!group) throw new Refusal("not_found", "There is no such group. It may have been deleted.");
  return group;
}

export async function groupsOf(db: Db, userId: string): Promise<Group[]> {
  return (await listGroups(db)).filter(({ members }) => members.some(({ id }) => id === userId));
}

export async function leaveGroups(trx: Db, userId: string): Promise<void> {
  await trx.deleteFrom("group_members").where("user_id", "=", userId).execute();
}

export async function createGroup(trx: Db, actor: Actor, { name, members }: GroupForm): Promise<Group> {
  await lockGroups(trx);
  const id = newId("group");
  await requireFreeName(trx, id, name);
  await trx.insertInto("groups").values({ id, name }).execute();
  await setMembers(trx, id, members);
  const group = await requireGroup(trx, id);
  const changes = changesBetween(undefined, factsOf(group));
  await recordAudit(trx, { actor, action: "team.group_created", detail: { group: name }, changes });
  return group;
}

/** What is left out stays as it is. */
export async function updateGroup(trx: Db, actor: Actor, id: string, form: Partial<GroupForm>): Promise<Group> {
  await lockGroups(trx);
  const before = await requireGroup(trx, id);
  if (form.name !== undefined) {
    await requireFreeName(trx, id, form.name);
    await trx.updateTable("groups").set({ name: form.name }).where("id", "=", id).execute();
  }
  if (form.members) await setMembers(trx, id, form.members);
  const group = await requireGroup(trx, id);
  const changes = changesBetween(factsOf(before), factsOf(group));
  if (Object.keys(changes).length > 0)
    await recordAudit(trx, { actor, action: "team.group_changed", detail: { group: group.name }, changes });
  return group;
}

export async function deleteGroup(trx: Db, actor: Actor, id: string): Promise<void> {
  await lockGroups(trx);
  const group = await requireGroup(trx, id);
  await setMembers(trx, id, []);
  await trx.updateTable("groups").set({ deleted_at: new Date() }).where("id", "=", id).execute();
  const changes = changesBetween(factsOf(group), { members: [] });
  await recordAudit(trx, { actor, action: "team.group_deleted", detail: { group: group.name }, changes });
}

function factsOf({ name, members }: Group): { name: string; members: string[] } {
  return { name, members: members.map(({ email }) => email).sort() };
}

/** Groups change seldom, so they change one at a time. Readers do not wait. */
async function lockGroups(trx: Db): Promise<void> {
  await sql`lock table groups in share row exclusive mode`.execute(trx);
}

async function requireFreeName(trx: Db, id: string, name: string): Promise<void> {
  const other = await trx
    .selectFrom("groups")
    .select("name")
    .where(sql<boolean>`lower(name) = lower(${name}) and deleted_at is null and id <> ${id}`)
    .executeTakeFirst();
  if (!other) return;
  const message = `There is already a group called ${other.name}.`;
  throw new Refusal("conflict", message, [{ path: "name", message }]);
}

async function setMembers(trx: Db, group_id: string, emails: string[]): Promise<void> {
  const ids = await memberIdsOf(trx, emails);
  const issues = emails.flatMap((email, index) =>
    ids[index] ? [] : { path: `members[${index}]`, message: notAMember(email) },
  );
  if (issues.length > 0) throw new Refusal("invalid", "Only members of the workspace can be in a group.", issues);
  await trx.deleteFrom("group_members").where("group_id", "=", group_id).execute();
  const rows = [...new Set(ids)].flatMap((user_id) => (user_id ? { group_id, user_id } : []));
  if (rows.length > 0) await trx.insertInto("group_members").values(rows).execute();
}
