import { sql } from "kysely";
import type { Dependent } from "../../../shared/team/dependent.ts";
import { appsView, type Removal } from "../apps/index.ts";

/** Those that a member sent, and those that wait for them as an App's owner. All stay open. */
export async function proposalsOfMember({ db, member, appIds }: Removal): Promise<Dependent[]> {
  const rows = await db
    .selectFrom("proposals")
    .innerJoin(appsView, "apps.id", "app_id")
    .select(["proposals.id", "app_id", "apps.name"])
    .where(sql<boolean>`status = 'open' and (author_id = ${member.id} or app_id = any(${appIds}))`)
    .orderBy("seq")
    .execute();
  return rows.map(({ id, app_id, name }) => ({
    ...{ kind: "proposal", name, app_id, path: `/apps/${app_id}/forks?proposal=${id}` },
    ...(appIds.includes(app_id)
      ? { fate: "passes", note: "It waits for an answer." }
      : { fate: "stays", note: "They sent it, and it can still be accepted." }),
  }));
}
