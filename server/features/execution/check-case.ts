import type { Hold } from "../../kernel/hold.ts";
import { type CheckCase, checkCaseOfRun } from "../checks/checked-runs.ts";

/** A child run belongs to the case of its root. */
export async function findCheckCase(hold: Hold): Promise<CheckCase | undefined> {
  const { is_test, dry_run, root_run_id } = hold.run;
  return is_test && dry_run ? hold.read((db) => checkCaseOfRun(db, root_run_id)) : undefined;
}
