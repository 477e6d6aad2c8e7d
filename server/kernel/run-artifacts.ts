import type { ArtifactDef } from "../../shared/app/stage.ts";
import { WHOLE_STAGE } from "../../shared/run/path.ts";
import { type Content, type StoredContent, storeContent } from "../platform/content/index.ts";
import { type Db, inBatches, newId } from "../platform/db/index.ts";
import type { ArtifactRow } from "./tables.ts";

/** Content whose bytes are stored, and that is ready to become an artifact or a pin. */
export interface NewArtifact extends StoredContent {
  def_id: string;
  def_uid: string;
}

export interface ArtifactPlace {
  run_id: string;
  stage_id: string;
  role: ArtifactRow["role"];
  item?: number;
  gate_id?: string;
  revision_of?: string;
}

export type Named = Pick<ArtifactDef, "id" | "uid" | "language">;

/** Call it before taking the run's lock: the bytes may be many. */
export async function newArtifact(db: Db, { id, uid, language }: Named, content: Content): Promise<NewArtifact> {
  return { def_id: id, def_uid: uid, ...(await storeContent(db, content, id, language)) };
}

/** The same bytes, as another artifact. */
export function copyArtifact(stored: StoredContent, { id, uid }: Named): NewArtifact {
  const { format, name, mime, size, rows, blob_hash, languages } = stored;
  return { def_id: id, def_uid: uid, format, name, mime, size, rows, blob_hash, languages };
}

export function toArtifactRow(place: ArtifactPlace, made: NewArtifact & { item?: number }): ArtifactRow {
  const unset = { item: WHOLE_STAGE, gate_id: null, revision_of: null, created_at: new Date() };
  return { ...unset, ...place, ...made, languages: made.languages ?? null, id: newId("art") };
}

export function insertArtifacts(
  db: Db,
  place: ArtifactPlace,
  newArtifacts: (NewArtifact & { item?: number })[],
): Promise<ArtifactRow[]> {
  const rows = newArtifacts.map((entry) => ({ ...toArtifactRow(place, entry), created_at: undefined }));
  return inBatches(rows, (batch) => db.insertInto("artifacts").values(batch).returningAll().execute());
}

export function findArtifacts(
  db: Db,
  where: Partial<ArtifactPlace> & Pick<ArtifactPlace, "run_id">,
): Promise<ArtifactRow[]> {
  return db
    .selectFrom("artifacts")
    .selectAll()
    .where((eb) => eb.and(where))
    .orderBy("item")
    .orderBy("created_at")
    .execute();
}
