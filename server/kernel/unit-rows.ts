import type { RunError } from "../../shared/run/run-error.ts";
import type { Hold } from "./hold.ts";
import type { RunChange } from "./run-change.ts";
import type { UnitRow } from "./tables.ts";
import type { Unit } from "./unit.ts";

type UnitNews = Pick<UnitRow, "status"> &
  Partial<Pick<UnitRow, "attempt" | "spent_ms" | "fingerprint" | "label">> & { error?: RunError };

/** By item. Only an earlier claim or a re-run can have left any. */
export async function loadUnits(hold: Hold): Promise<Map<number, UnitRow>> {
  const { run_id, stage_id, claim } = hold.row;
  if (claim === 1 && !hold.run.prior_run_id) return new Map();
  const rows = await hold.read((db) =>
    db.selectFrom("run_units").selectAll().where("run_id", "=", run_id).where("stage_id", "=", stage_id).execute(),
  );
  return new Map(rows.map((row) => [row.item, row]));
}

export async function saveUnit({ db, run }: RunChange, unit: Unit, { error, ...news }: UnitNews): Promise<void> {
  const values = { ...news, key_root: unit.keyRoot, error: error ? JSON.stringify(error) : null };
  await db
    .insertInto("run_units")
    .values({ run_id: run.id, stage_id: unit.stage.id, item: unit.item, attempt: 1, spent_ms: 0, ...values })
    .onConflict((conflict) => conflict.columns(["run_id", "stage_id", "item"]).doUpdateSet(values))
    .execute();
}
