import { decodeHTML } from "entities";
import type { FastifyReply } from "fastify";
import type { Column, Format } from "../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { finalOutputs, sourceType } from "../../../shared/app/port-types.ts";
import { withoutViewableBytes } from "../../../shared/embedded-image.ts";
import { type ArtifactRow, findArtifacts, type RunRow } from "../../kernel/index.ts";
import { sendDownload } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { runDefinition } from "../apps/index.ts";
import { requireRun } from "./run-access.ts";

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
  return sourceType(definition, `${stage_id}.${def_id}`)?.columns;
}
