import { type RawBuilder, sql } from "kysely";
import { FAILURE_DAYS, MOST_FAILURES } from "../../../shared/team/automation-list.ts";
import { LOST } from "../../platform/config/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import type { Overview } from "../apps/index.ts";
import type { DeliveryRow } from "./tables.ts";
import { toAutomation } from "./webhooks.ts";

const DELIVERIES = sql`webhook_deliveries where webhook_id = webhooks.id`;
const LAST = sql<{ at: string; status: DeliveryRow["status"] | "retrying" } | null>`(
  select json_build_object(
    'at', created_at,
    'status', case when status = 'pending' and json_array_length(attempts) > 0 then 'retrying' else status end
  ) from ${DELIVERIES} order by seq desc limit 1
)`;
const FAILURES = sql<number>`(
  select count(*)::int from (
    select from ${DELIVERIES} and status = 'failed' and created_at > now() - ${FAILURE_DAYS} * interval '1 day'
    limit ${sql.lit(MOST_FAILURES)}
  ) as failed
)`;

/** A schedule's own webhook is part of that schedule. */
export async function webhookOverview({ db, secrets }: Services, ownerIds: RawBuilder<string>): Promise<Overview[]> {
  const rows = await db
    .selectFrom("webhooks")
    .selectAll()
    .select([LAST.as("last"), FAILURES.as("failures")])
    .where("owner_id", "in", ownerIds)
    .where("schedule_id", "is", null)
    .execute();
  return rows.map(({ last, failures, ...row }) => ({
    ...toAutomation(secrets, row),
    path: `/apps/${row.app_id}/settings?deliveries=${row.id}`,
    description: `Sends runs that have ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(row.events)}`,
    revision: row.revision,
    fault: row.sealed_url === LOST ? "Its address was not restored from the backup. Edit it to enter that." : undefined,
    deliveries: { failures, last: last && { status: last.status, at: new Date(last.at) } },
  }));
}
