import type { AppDefinition } from "../../../shared/app/definition.ts";
import { finalOutputs } from "../../../shared/app/final-outputs.ts";
import { findArtifacts } from "../../kernel/run-artifacts.ts";
import type { ArtifactRow, RunRow } from "../../kernel/tables.ts";
import type { Db } from "../../platform/db/index.ts";

/** There are none until the run has completed, since a review may yet reject it. */
export async function finalArtifacts(
  db: Db,
  run: RunRow,
  definition: AppDefinition,
): Promise<{ title: string; artifact: ArtifactRow }[]> {
  if (run.status !== "completed") return [];
  const made = await findArtifacts(db, { run_id: run.id, role: "output" });
  return finalOutputs(definition).flatMap(({ stage_id, def_id, title }) =>
    made.filter((row) => row.stage_id === stage_id && row.def_id === def_id).map((artifact) => ({ title, artifact })),
  );
}
