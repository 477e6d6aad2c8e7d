import { type RawBuilder, sql } from "kysely";
import { describeMinutes } from "../../../shared/team/alert.ts";
import { TRIGGER_NAMES } from "../../../shared/triggers/trigger.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import type { Overview, Standing } from "../apps/index.ts";
import { lackOf, unattendedSource } from "../runs/index.ts";
import { findTrigger, misfitOf, secretProblem, selectTriggers, toAutomation } from "./triggers.ts";

const HAS_KEPT = sql<boolean>`exists (select from trigger_events where trigger_id = triggers.id and outcome = 'kept' offset 0)`;

export async function triggerOverview(services: Services, ownerIds: RawBuilder<string>): Promise<Overview[]> {
  const rows = await selectTriggers(services.db)
    .select(HAS_KEPT.as("has_kept"))
    .where("owner_id", "in", ownerIds)
    .execute();
  return rows.map((row) => {
    const pace =
      row.kind === "webhook" ? "" : `, every ${describeMinutes(row.config.every_minutes).replace(/^1 /, "")}`;
    const failing = row.enabled && row.error ? `Its last look failed. ${row.error}` : undefined;
    const kept = row.has_kept ? "It has events that cannot start. They are kept until that is mended." : undefined;
    return {
      ...toAutomation(row),
      ...{ description: TRIGGER_NAMES[row.kind] + pace, revision: row.revision, next_at: row.next_look_at },
      fault: secretProblem(row) ?? failing ?? kept,
      async check(owner): Promise<Standing> {
        const source = await unattendedSource(services, owner, row.app_id, null, row.kind);
        const problem = misfitOf(row, source.definition) ?? null;
        return { version: source.version, problem, lacks: await lackOf(services, owner, source, row.kind) };
      },
    };
  });
}

export async function triggerName(db: Db, id: string): Promise<string | undefined> {
  return (await findTrigger(db, id))?.name || undefined;
}
