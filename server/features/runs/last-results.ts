import type { Answer } from "../../../shared/app/earlier-answers.ts";
import { runDefinition } from "../../kernel/run-definition.ts";
import type { RunRow } from "../../kernel/tables.ts";
import type { Db } from "../../platform/db/index.ts";

/** By uid, so that they still find their fields after a rename. */
export async function answersOf(db: Db, run: RunRow): Promise<Answer[]> {
  const values = new Map(Object.entries(run.input));
  return (await runDefinition(db, run)).input_schema.flatMap(({ id, uid, type }) => {
    const value = values.get(id);
    return value === undefined ? [] : [{ uid, type, value }];
  });
}
