import type { RawBuilder } from "kysely";
import { describeTiming, nameOfSchedule } from "../../../shared/schedules/preset.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import type { Overview, Standing } from "../apps/index.ts";
import { lackOf, unattendedSource } from "../runs/index.ts";
import { misfitOf, toAutomation } from "./schedules.ts";

export async function scheduleOverview(services: Services, ownerIds: RawBuilder<string>): Promise<Overview[]> {
  const rows = await services.db.selectFrom("schedules").selectAll().where("owner_id", "in", ownerIds).execute();
  return rows.map((row) => ({
    ...toAutomation(row),
    ...{ description: describeTiming(row), revision: row.edits, next_at: row.next_run_at },
    async check(owner): Promise<Standing> {
      const source = await unattendedSource(services, owner, row.app_id, row.pinned_version);
      const { version, definition } = source;
      const problem = source.barred ?? misfitOf(row, version, definition.input_schema, services.now());
      return { version, problem, lacks: await lackOf(services, owner, source, "schedule") };
    },
  }));
}

export async function scheduleName(db: Db, id: string): Promise<string | undefined> {
  const row = await db.selectFrom("schedules").selectAll().where("id", "=", id).executeTakeFirst();
  return row && nameOfSchedule(row);
}
