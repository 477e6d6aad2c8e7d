import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { outputsOf, passedPorts } from "../../../shared/app/port-types.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { artifactSchema } from "../../../shared/run/run.ts";
import { copyArtifact, type NewArtifact, newArtifact, readContent } from "../../kernel/index.ts";
import { conform, type StoredContent } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { PinRow } from "./tables.ts";

/** A pin stands in for a stage's artifact in one person's test runs. It is never forked or exported. */
export const pinSchema = artifactSchema.pick({ format: true, name: true, size: true, rows: true }).extend({
  stage_uid: z.string(),
  def_uid: z.string(),
  model_written_sample: z.boolean(),
  pinned_at: z.string(),
});
type Pin = z.output<typeof pinSchema>;

interface PinOwner {
  app_id: string;
  user_id: string;
}

interface PinnedStage extends PinOwner {
  stage_uid: string;
}

export function findPins(db: Db, owner: PinOwner): Promise<PinRow[]> {
  return db
    .selectFrom("pins")
    .selectAll()
    .where((eb) => eb.and({ ...owner }))
    .execute();
}

export async function listPins(db: Db, owner: PinOwner): Promise<Pin[]> {
  return (await findPins(db, owner)).map((row) => {
    const { stage_uid, def_uid, format, name, size, rows, model_written_sample, created_at } = row;
    return { stage_uid, def_uid, format, name, size, rows, model_written_sample, pinned_at: created_at.toISOString() };
  });
}

export async function removePins(db: Db, stage: PinnedStage): Promise<void> {
  await db
    .deleteFrom("pins")
    .where((eb) => eb.and({ ...stage }))
    .execute();
}

export async function replacePins(
  db: Db,
  stage: PinnedStage,
  contents: (StoredContent & { def_uid: string })[],
  origin: Pick<Pin, "model_written_sample">,
): Promise<void> {
  const rows = contents.map(({ def_uid, format, name, mime, size, rows, blob_hash, languages }) => ({
    ...stage,
    ...origin,
    def_uid,
    format,
    name,
    mime,
    size,
    rows,
    blob_hash,
    languages,
  }));
  await db.transaction().execute(async (trx) => {
    await removePins(trx, stage);
    await trx
      .insertInto("pins")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  });
}

/**
 * Offers pinned content as a stage's artifacts of today. It is matched by uid, and read
 * only where the stage now declares something that it could break. The issues are reasons, as phrases.
 */
export async function refit(
  db: Db,
  definition: AppDefinition,
  stage: Stage,
  stored: (StoredContent & { def_uid: string })[],
): Promise<Result<NewArtifact[], string>> {
  const newArtifacts: NewArtifact[] = [];
  const reasons: string[] = [];
  for (const def of outputsOf(definition, stage)) {
    const found = stored.find(({ def_uid }) => def_uid === def.uid);
    if (!found) {
      const mayBeAbsent = passedPorts(stage).some(({ uid }) => uid === def.uid);
      if (!mayBeAbsent) reasons.push(`It now produces the artifact "${def.id}", which it did not then.`);
    } else if (found.format === def.format && !def.columns && !def.schema) {
      newArtifacts.push(copyArtifact(found, def));
    } else {
      const checked = await conform(await readContent(db, found), def);
      if (checked.ok) newArtifacts.push(await newArtifact(db, def, checked.value));
      else
        reasons.push(
          `The artifact "${def.id}" does not match what the stage now declares.`,
          ...checked.issues.map(({ message }) => message),
        );
    }
  }
  return reasons.length > 0 ? refused(...reasons) : ok(newArtifacts);
}
