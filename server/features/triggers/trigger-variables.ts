import { sql } from "kysely";
import { conditionReferences } from "../../../shared/language/condition.ts";
import { templateReferences } from "../../../shared/language/template.ts";
import { readsInPaths, type VariableReads } from "../../../shared/variables.ts";
import { textsIn } from "../../../shared/webhooks.ts";
import type { Db } from "../../platform/db/index.ts";
import type { VariableUse } from "../variables/index.ts";
import type { TriggerRow } from "./tables.ts";

export function variablesOfTrigger({
  condition = "",
  mapping,
}: Partial<Pick<TriggerRow, "condition" | "mapping">>): VariableReads {
  const texts = (mapping ?? []).flatMap(({ value }) => textsIn(value));
  const read = [conditionReferences(condition), ...texts.map(templateReferences)];
  return readsInPaths(read.flatMap((references) => (references.ok ? references.value.map(({ path }) => path) : [])));
}

export async function variablesInTriggers(db: Db): Promise<VariableUse[]> {
  const rows = await db.selectFrom("triggers").select(["app_id", "condition", "mapping"]).execute();
  return rows.map((row) => ({ app_id: row.app_id, part: "trigger", names: variablesOfTrigger(row).names }));
}

/** An event may have been kept for want of a variable, or for its value. */
export function retryKeptSoon(trx: Db): Promise<unknown> {
  return trx.updateTable("trigger_events").set({ tried: null }).where("outcome", "=", sql.lit("kept")).execute();
}
