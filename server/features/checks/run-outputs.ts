import { z } from "zod";
import { graphOf } from "../../../shared/app/graph.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { artifactSchema } from "../../../shared/run/run.ts";
import { findArtifacts, toArtifact } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { runDefinition } from "../apps/index.ts";
import { requireOwnRun } from "../runs/index.ts";

export const runOutputSchema = z.object({
  uid: z.string().describe("The same in every version"),
  stage_name: z.string(),
  hash: z.string(),
  artifact: artifactSchema,
});

/** A run's artifacts, the latest stage's first, with what it takes to pair them with another run's. */
export async function runOutputs(db: Db, actor: Actor, runId: string): Promise<z.output<typeof runOutputSchema>[]> {
  const run = await requireOwnRun(db, actor, runId);
  const outputs = await findArtifacts(db, { run_id: run.id, role: "output" });
  return graphOf(await runDefinition(db, run))
    .order.toReversed()
    .flatMap((stage) =>
      outputs
        .filter(({ stage_id }) => stage_id === stage.id)
        .map((row) => ({
          uid: row.def_uid,
          stage_name: stageName(stage),
          hash: row.blob_hash,
          artifact: toArtifact(row),
        })),
    );
}
