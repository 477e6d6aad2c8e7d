import { type Directory, isGroupId, normalName } from "../../../shared/team/directory.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { findAddressees, notAMember } from "../accounts/index.ts";
import { listGroups } from "./groups.ts";

export async function loadDirectory(db: Db): Promise<Directory> {
  const people = [...(await findAddressees(db)).values()].sort((a, b) => a.name.localeCompare(b.name));
  return {
    members: people.filter(({ is_removed }) => !is_removed).map(({ id, name, email }) => ({ id, name, email })),
    groups: await listGroups(db),
    former_members: people
      .filter(({ is_removed }) => is_removed)
      .map(({ name, email, successor }) => ({ name, email, heir: successor ?? null })),
    deleted_groups: await db.selectFrom("groups").select(["id", "name"]).where("deleted_at", "is not", null).execute(),
  };
}

interface Found {
  /** The member's id. */
  id: string;
  /** The address or the group's id that leads to them. */
  name: string;
  as: "named" | "member" | "heir";
}

/** The members whom these addresses and group ids mean now. One that several of them mean comes several times. */
export async function findPeople(db: Db, written: readonly string[]): Promise<Found[]> {
  const names = [...new Set(written.map(normalName))];
  const [groupIds, emails] = [names.filter(isGroupId), names.filter((name) => !isGroupId(name))];
  const addressees = await findAddressees(db, emails);
  const groups = groupIds.length > 0 ? await listGroups(db, groupIds) : [];
  return [
    ...emails.flatMap((name): Found[] => {
      const { successor, is_removed } = addressees.get(name) ?? {};
      return successor ? [{ id: successor.id, name, as: is_removed ? "heir" : "named" }] : [];
    }),
    ...groups.flatMap(({ id: name, members }) => members.map(({ id }): Found => ({ id, name, as: "member" }))),
  ];
}

/** Refuses the list at `path` unless each of its names is a member's address or a group's id. */
export async function requireNames(db: Db, path: string, written: readonly string[]): Promise<string[]> {
  const { members, groups } = await loadDirectory(db);
  const known = new Set([...members.map(({ email }) => email), ...groups.map(({ id }) => id)]);
  const names = written.map(normalName);
  const issues = names.flatMap((name, index) => {
    const message = isGroupId(name) ? `There is no group ${name}. It may have been deleted.` : notAMember(name);
    return known.has(name) ? [] : { path: `${path}[${index}]`, message };
  });
  if (issues.length > 0) throw new Refusal("invalid", "Choose among the workspace's members and groups.", issues);
  return [...new Set(names)];
}
