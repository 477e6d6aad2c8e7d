import type { Db } from "../db/database.ts";
import { inBatches } from "../db/in-batches.ts";
import type { EffectRow } from "../db/tables/runs.ts";

/** Gives a stage of a re-run the writes that it made in the run before. */
export async function inheritWrites(
  db: Db,
  place: Pick<EffectRow, "run_id" | "stage_id">,
  effects: EffectRow[],
): Promise<void> {
  const copies = effects.map((effect) => ({
    ...effect,
    ...place,
    arguments: JSON.stringify(effect.arguments),
    result: JSON.stringify(effect.result),
    inherited: true,
    attempt: 0,
  }));
  await inBatches(copies, (rows) => db.insertInto("run_effects").values(rows).execute());
}
