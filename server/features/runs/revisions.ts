import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import { isRevisable, type Revision } from "../../../shared/run/revision.ts";
import {
  type ArtifactRow,
  findArtifacts,
  insertArtifacts,
  newArtifact,
  queueForIndexing,
  type RunRow,
  toArtifact,
} from "../../kernel/index.ts";
import type { Content } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { runDefinition } from "../apps/index.ts";
import { requireArtifact, requireOwnRun } from "./run-access.ts";

/** A stage's artifact in the actor's own run, or a revision of one, with the type that it was declared to have. */
export async function requireRevisable(
  db: Db,
  actor: Actor,
  id: string,
): Promise<{ artifact: ArtifactRow; run: RunRow; def: ArtifactDef }> {
  const artifact = await requireArtifact(db, actor, id);
  const run = await requireOwnRun(db, actor, artifact.run_id);
  const definition = await runDefinition(db, run);
  const stage = graphOf(definition).byId.get(artifact.stage_id);
  const def = stage && outputsOf(definition, stage).find(({ uid }) => uid === artifact.def_uid);
  if (!def || (artifact.role !== "output" && artifact.role !== "revision")) {
    throw new Refusal("invalid", "Only what a whole stage produced can be edited, not an upload or one item's part.");
  }
  if (!isRevisable(artifact)) throw new Refusal("invalid", `${artifact.name} is not text, so chat cannot edit it.`);
  return { artifact, run, def: def.format === artifact.format ? def : { ...def, format: artifact.format } };
}

/** `content` has been checked against `def`. */
export async function addRevision(
  db: Db,
  from: Pick<ArtifactRow, "id" | "run_id" | "stage_id" | "revision_of">,
  def: ArtifactDef,
  content: Content,
): Promise<Revision> {
  const { run_id, stage_id } = from;
  const place = { run_id, stage_id, role: "revision", revision_of: from.revision_of ?? from.id } as const;
  const [added] = await insertArtifacts(db, place, [await newArtifact(db, def, content)]);
  await queueForIndexing(db, [run_id]);
  const revision = (await listRevisions(db, run_id)).find(({ id }) => id === added?.id);
  if (!revision) throw new Error(`A revision of ${from.id} was not stored.`);
  return revision;
}

/** Oldest first. */
export async function listRevisions(db: Db, run_id: string): Promise<Revision[]> {
  const counts = new Map<string, number>();
  return (await findArtifacts(db, { run_id, role: "revision" })).map((row) => {
    const revision_of = row.revision_of ?? row.id;
    const number = (counts.get(revision_of) ?? 0) + 1;
    counts.set(revision_of, number);
    return { ...toArtifact(row), revision_of, number, created_at: row.created_at.toISOString() };
  });
}

/** The revisions that a re-run of `run_id` names. */
export async function requireRevisions(db: Db, run_id: string, ids: string[]): Promise<ArtifactRow[]> {
  if (ids.length === 0) return [];
  const found = (await findArtifacts(db, { run_id, role: "revision" })).filter(({ id }) => ids.includes(id));
  if (new Set(found.map(({ revision_of }) => revision_of)).size === new Set(ids).size) return found;
  const message = "`revisions` must name revisions of that run's artifacts, and at most one for each artifact.";
  throw new Refusal("invalid", message, [{ path: "revisions", message }]);
}
