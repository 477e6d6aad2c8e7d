import type { FastifyReply } from "fastify";
import type { Column } from "../../../shared/app/data-type.ts";
import { sourceType } from "../../../shared/app/port-types.ts";
import { runDefinition } from "../../kernel/run-definition.ts";
import type { ArtifactRow } from "../../kernel/tables.ts";
import { sendDownload } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { requireRun } from "./run-access.ts";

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

async function declaredColumns(db: Db, { run_id, stage_id, def_id }: ArtifactRow): Promise<Column[] | undefined> {
  const definition = await runDefinition(db, await requireRun(db, run_id));
  return sourceType(definition, `${stage_id}.${def_id}`)?.columns;
}
