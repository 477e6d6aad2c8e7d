import Papa from "papaparse";
import { z } from "zod";
import type { Format } from "../../../shared/app/data-type.ts";
import { inOneLine, labelOf, runLabelShape } from "../../../shared/run/run-title.ts";
import { triggerSchema } from "../../../shared/run/trigger.ts";
import { artifactsShownAt } from "../../kernel/queries/gates.ts";
import { runsView } from "../../kernel/queries.ts";
import type { ArtifactRow, GateRow } from "../../kernel/tables.ts";
import { readBlobStarts } from "../../platform/blobs/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { usersView } from "../accounts/index.ts";
import { appsView } from "../apps/index.ts";
import { readableStart, TEXT_FORMATS } from "./readable-start.ts";
import { isRunner } from "./run-access.ts";
import { IS_ARCHIVED } from "./run-summaries.ts";

export const gateSubjectSchema = z
  .object({
    ...runLabelShape,
    excerpt: z.string().nullable().describe("The start of what the gate shows"),
    runner: z.object({ id: z.string(), name: z.string() }),
    trigger: triggerSchema,
    app_archived: z.boolean(),
  })
  .describe("Which run it is of. A reviewer who is not the runner gets no title, and only the files that it shows");
type GateSubject = z.output<typeof gateSubjectSchema>;

const EXCERPT_BYTES = 4000;
const LONGEST_EXCERPT = 80;
/** A reference's definition, the marks of a heading, a quote or emphasis, or a picture, whose end may be cut off. */
const MARKUP = /^\[[^\][]+\]: *(?:https?:\S+ *)?(?:".*")?$|^[#> ]+|[*`]|!\[[^\][]*\](?:\([^)\n]*\)?|\[[^\][]*\])/gm;

/** Tells gates apart by nothing more than `actor`, who may open each of them, would see there. */
export async function describeSubjects(
  db: Db,
  actor: Actor,
  gates: GateRow[],
): Promise<(gate: GateRow) => GateSubject> {
  const runs = await db
    .selectFrom(runsView)
    .innerJoin(appsView, "apps.id", "runs.app_id")
    .innerJoin(usersView, "users.id", "runs.runner_id")
    .select(["runs.id", "runner_id", "trigger", "title", "files", "users.name", IS_ARCHIVED.as("app_archived")])
    .where((eb) => eb("runs.id", "=", eb.fn.any(eb.val(gates.map(({ run_id }) => run_id)))))
    .execute();
  const artifacts = await artifactsShownAt(
    db,
    gates.map(({ id }) => id),
  );
  const hashes = artifacts.filter(isText).map(({ blob_hash }) => blob_hash);
  const starts = await readBlobStarts(db, hashes, EXCERPT_BYTES);

  return (gate) => {
    const run = runs.find(({ id }) => id === gate.run_id);
    if (!run) throw new Error(`Gate ${gate.id} has no run.`);
    const shown = artifacts.filter(({ gate_id }) => gate_id === gate.id);
    return {
      ...labelOf(isRunner(actor, run) ? run : { title: null, files: shown.filter((artifact) => !isText(artifact)) }),
      excerpt:
        shown
          .filter(isText)
          .map(({ format, blob_hash }) => excerptOf(format, starts.get(blob_hash)))
          .find(Boolean) ?? null,
      runner: { id: run.runner_id, name: run.name },
      trigger: run.trigger,
      app_archived: run.app_archived,
    };
  };
}

/** A table's first row, JSON's first values, or a text's first words. */
function excerptOf(format: Format, bytes: Uint8Array | undefined): string {
  if (!bytes) return "";
  const text = readableStart(format, bytes);
  const listed = (values: string[]): string => inOneLine(values.filter(Boolean).join(", "), LONGEST_EXCERPT);
  if (format === "csv") return listed(Papa.parse<string[]>(text, { delimiter: ",", preview: 2 }).data[1] ?? []);
  // It is stored with one value a line.
  if (format === "json")
    return listed(text.split("\n").map((line) => line.replace(/^\s*(".*?": )?["[\]{}]*|["[\]{},]{0,3}$/g, "")));
  return inOneLine(format === "markdown" ? text.replace(MARKUP, "") : text, LONGEST_EXCERPT);
}

function isText({ format }: ArtifactRow): boolean {
  return TEXT_FORMATS.includes(format);
}
