import { decodeHTML } from "entities";
import type { FastifyReply } from "fastify";
import type { Column, Format } from "../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { finalOutputs, outputsOf, sourceType } from "../../../shared/app/port-types.ts";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import { withoutViewableBytes } from "../../../shared/embedded-image.ts";
import { splitPath, stepsTo } from "../../../shared/run/path.ts";
import { isRevisable, type Revision } from "../../../shared/run/run.ts";
import {
  type ArtifactRow,
  findArtifacts,
  insertArtifacts,
  newArtifact,
  queueForIndexing,
  type RunRow,
  toArtifact,
} from "../../kernel/index.ts";
import { type Content, sendDownload } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, invalidAt, Refusal } from "../../platform/rpc/index.ts";
import { runDefinition } from "../apps/index.ts";
import { requireArtifact, requireOwnRun, requireRun } from "./run-access.ts";

export const TEXT_FORMATS: Format[] = ["csv", "json", "markdown", "html", "code"];

const NOT_SHOWN = /<(style|script)\b.*?(?:<\/\1>|$)|<[^<>]*(?:>|$)/gis;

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

/** `as` is the request's `?format=`, unchecked. */
export async function sendArtifact(
  reply: FastifyReply,
  db: Db,
  artifact: ArtifactRow,
  as?: string,
): Promise<FastifyReply> {
  const columns = as === "xlsx" ? await declaredColumns(db, artifact) : undefined;
  return sendDownload(reply, db, { ...artifact, columns }, as);
}

/** The first bytes of an artifact, as the text that a reader would see. They may end anywhere. */
export function readableStart(format: Format, bytes: Uint8Array): string {
  const text = withoutViewableBytes(new TextDecoder().decode(bytes, { stream: true }));
  if (format === "json") return text.replace(/\\(["\\])|\\[nrt]/g, (_, kept?: string) => kept ?? " ");
  return format === "html" ? decodeHTML(text.replace(NOT_SHOWN, " ")) : text;
}

async function declaredColumns(db: Db, { run_id, stage_id, def_id }: ArtifactRow): Promise<Column[] | undefined> {
  const definition = await runDefinition(db, await requireRun(db, run_id));
  const { iteration, id } = splitPath(stage_id);
  const frame = framesOf(definition).byId.get(stepsTo(iteration).at(-1)?.frameId ?? "");
  return sourceType(definition, `${id}.${def_id}`, frame)?.columns;
}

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
  throw invalidAt("revisions", message);
}
