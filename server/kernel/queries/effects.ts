import { sql } from "kysely";
import type { Db } from "../../platform/db/index.ts";
import type { EffectRow } from "../tables.ts";

/**
 * A run's effects, oldest first. Those of its child runs, at any depth, are listed under the stage and item that
 * started them. A child that took up an earlier one holds copies of that one's effects, which count once.
 */
export async function effectsOf(db: Db, runId: string): Promise<EffectRow[]> {
  const { rows } = await sql<EffectRow & { place: Pick<EffectRow, "stage_id" | "item"> | null }>`
    with recursive family (id, stage_id, item) as (
      select ${runId}::text, null::text, null::integer
      union all
      select runs.id, coalesce(family.stage_id, runs.parent_stage_id), coalesce(family.item, runs.parent_item)
      from runs join family on runs.parent_run_id = family.id
    )
    select * from (
      select distinct on (key)
        run_effects.*,
        case when family.stage_id is not null
          then json_build_object('stage_id', family.stage_id, 'item', family.item) end as place
      from run_effects join family on family.id = run_effects.run_id
      order by key, status in ('succeeded', 'confirmed') desc, inherited
    ) as effects
    order by created_at
  `.execute(db);
  return rows.map(({ place, ...effect }) => ({ ...effect, ...place }));
}
