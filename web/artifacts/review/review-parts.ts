import type { QueryClient } from "@tanstack/react-query";
import type { DataType } from "../../../shared/app/data-type.ts";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import type { Artifact } from "../../../shared/run/run.ts";
import { writeCsv } from "../../../shared/table/stored-csv.ts";
import { tableQuery } from "../artifact-queries.ts";
import { applyEdits, isEdited } from "./table-edits.ts";
import type { ReviewWork } from "./use-review-work.ts";

export interface ReviewPort {
  port_id: string;
  type: DataType;
  artifact: Artifact;
}

/** One tab of a review: something that arrived on a port, or something that the reviewer writes. */
export type ReviewPart = {
  id: string;
  /** Unlike `id`, it cannot be the name of an inherited property. */
  key: string;
  label: string;
  type: DataType;
} & ({ kind: "port"; artifact: Artifact } | { kind: "write"; description?: string; blank: string });

export function reviewParts(ports: readonly ReviewPort[], writes: readonly ArtifactDef[]): ReviewPart[] {
  return [
    ...ports.map(
      ({ port_id: id, type, artifact }): ReviewPart => ({
        kind: "port",
        id,
        key: `port:${id}`,
        label: id,
        type,
        artifact,
      }),
    ),
    ...writes.map((def): ReviewPart => {
      const blank = writeCsv({ columns: def.columns?.map(({ name }) => name) ?? [], rows: [] }, "\n");
      const { id, title, description } = def;
      return { kind: "write", id, key: `write:${id}`, label: title || id, type: def, description, blank };
    }),
  ];
}

async function textToSend(part: ReviewPart, work: ReviewWork, queries: QueryClient): Promise<string | undefined> {
  if (part.kind === "write") return work.texts[part.key] ?? part.blank;
  const edits = work.tables[part.key];
  if (!edits || !isEdited(edits)) return work.texts[part.key];
  return writeCsv(applyEdits(await queries.fetchQuery(tableQuery(part.artifact)), edits));
}

/** The text of everything written and of each edited port. An untouched port goes on as it is, without a trip. */
export async function artifactsToSend(
  parts: ReviewPart[],
  work: ReviewWork,
  queries: QueryClient,
): Promise<Record<string, string>> {
  const texts = await Promise.all(
    parts.map(async (part) => ({ id: part.id, text: await textToSend(part, work, queries) })),
  );
  return Object.fromEntries(texts.flatMap(({ id, text }) => (text === undefined ? [] : [[id, text]])));
}
