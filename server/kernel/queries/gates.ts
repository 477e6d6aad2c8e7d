import { sql } from "kysely";
import type { Db } from "../../platform/db/index.ts";
import type { ArtifactRow, GateRow } from "../tables.ts";

export function findGates(db: Db, ids: string[]): Promise<GateRow[]> {
  return db.selectFrom("gates").selectAll().where(sql<boolean>`id = any(${ids})`).execute();
}

/** What these gates show, and the uploaded files that it came from. */
export function artifactsShownAt(db: Db, gateIds: string[]): Promise<ArtifactRow[]> {
  return db
    .selectFrom("artifacts")
    .selectAll()
    .where(sql<boolean>`gate_id = any(${gateIds})`)
    .where("role", "in", ["shown", "source"])
    .orderBy("created_at")
    .execute();
}

/** An artifact of the person's own run, or of a gate that they review. */
export function findArtifactFor(db: Db, userId: string, id: string): Promise<ArtifactRow | undefined> {
  return db
    .selectFrom("artifacts")
    .innerJoin("runs", "runs.id", "artifacts.run_id")
    .leftJoin("gates", "gates.id", "artifacts.gate_id")
    .selectAll("artifacts")
    .where("artifacts.id", "=", id)
    .where((eb) => eb.or([eb("runs.runner_id", "=", userId), eb("gates.reviewer_ids", "@>", eb.val([userId]))]))
    .executeTakeFirst();
}
