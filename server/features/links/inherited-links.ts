import { sql } from "kysely";
import type { Dependent } from "../../../shared/team/dependent.ts";
import { runsView } from "../../kernel/index.ts";
import { appsView, loadDefinition, type Removal, runningVersion } from "../apps/index.ts";
import { lackedReach } from "../runs/index.ts";

export async function linksOfMember(removal: Removal): Promise<Dependent[]> {
  return [...(await publicLinks(removal)), ...(await shareLinks(removal))];
}

/** A public link goes with its App, whose owner it runs as. */
async function publicLinks({ db, heir, appIds }: Removal): Promise<Dependent[]> {
  const apps = await db
    .selectFrom(appsView)
    .select(["id", "name", "current_version", "live_version"])
    .where(sql<boolean>`id = any(${appIds}) and public_link and archived_at is null`)
    .execute();
  const dependents: Dependent[] = [];
  for (const app of apps) {
    const [appId, version] = [app.id, runningVersion(app)];
    const lacking = await lackedReach(db, heir, {
      appId,
      version,
      definition: await loadDefinition(db, appId, version),
    });
    dependents.push({
      ...{ kind: "public_link", name: app.name, app_id: appId, path: `/apps/${appId}/settings` },
      fate: lacking ? "fails" : "passes",
      note: lacking ? `Its App ${lacking} that ${heir.name} may not use.` : "It keeps its address.",
    });
  }
  return dependents;
}

/** A link to an unfinished run goes with that run. */
async function shareLinks({ db, member }: Removal): Promise<Dependent[]> {
  const rows = await db
    .selectFrom("shares")
    .innerJoin(runsView, "runs.id", "run_id")
    .innerJoin(appsView, "apps.id", "runs.app_id")
    .select(["app_id", "name", sql<number>`count(*)::int`.as("count")])
    .where("runner_id", "=", member.id)
    .where("ended_at", "is not", null)
    .where((eb) => eb("expires_at", "is", null).or("expires_at", ">", new Date()))
    .groupBy(["app_id", "name"])
    .execute();
  const note = "Their finished runs stay closed, and nobody could revoke a link to one.";
  return rows.map((row) => ({ kind: "share_link", ...row, fate: "ends", note }));
}
