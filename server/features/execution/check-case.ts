import type { Hold } from "../../kernel/hold.ts";

/** What the engine must know of the check that a run is part of. */
export interface CheckCase {
  check_run_id: string;
  reuse: boolean;
  compared_with: string | null;
  saved_example_id: string | null;
}

/** A child run belongs to the case of its root. */
export async function findCheckCase(hold: Hold): Promise<CheckCase | undefined> {
  const { is_test, dry_run, root_run_id } = hold.run;
  if (!is_test || !dry_run) return undefined;
  return hold.read((db) =>
    db
      .selectFrom("check_cases")
      .innerJoin("check_runs", "check_runs.id", "check_run_id")
      .select(["check_run_id", "reuse", "compared_with", "saved_example_id"])
      .where("run_id", "=", root_run_id)
      .executeTakeFirst(),
  );
}
