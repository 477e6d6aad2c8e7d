import { sql } from "kysely";
import { publicLinkId } from "../../../shared/team/automation.ts";
import type { Db } from "../../platform/db/index.ts";
import { dropAlert, openAlerts, raiseAlert, watching } from "../alerts/index.ts";
import { appsView } from "../apps/index.ts";
import { AS_GOOD_AS_SPENT } from "./link-limits.ts";

const PREFIX = "link-limit:";

interface ClosedLink {
  app_id: string;
  app_name: string;
  owner_id: string;
  is_cost: boolean;
  day: string;
}

/** Once a day for a link that turns visitors away. It goes when the limit is raised, and at midnight. */
export function watchLinkLimits(db: Db): Promise<void> {
  return watching(db, "links", async (trx) => {
    const { rows } = await sql<ClosedLink>`
      select app_id, apps.name as app_name, owner_id, bool_or(meter = 'dollars_a_day') as is_cost,
        to_char(now() at time zone 'UTC', 'YYYY-MM-DD') as day
      from link_meters join public_links using (app_id) join ${appsView} on apps.id = app_id
      where visitor = '' and resets_at > now() and public_link and archived_at is null and case meter
        when 'dollars_a_day' then used >= cost_per_day_usd * ${AS_GOOD_AS_SPENT}
        when 'runs_a_day' then used >= runs_per_day
      end
      group by 1, 2, 3 order by 1
    `.execute(trx);
    const open = await openAlerts(trx, PREFIX);
    for (const { app_id, app_name, owner_id, is_cost, day } of rows) {
      const topic = `${PREFIX}${app_id}:${day}`;
      if (open.delete(topic)) continue;
      await raiseAlert(trx, {
        ...{ kind: "budget", topic, app_id, owner_id, automation_id: publicLinkId(app_id) },
        title: `The public link of ${app_name} has reached its daily limit of ${is_cost ? "cost" : "runs"}`,
        body: "Visitors are turned away until midnight UTC. You can raise the limit in the App’s Settings.",
        path: `/apps/${app_id}/settings`,
      });
    }
    for (const [topic, { app_id }] of open) await dropAlert(trx, topic, app_id);
  });
}
