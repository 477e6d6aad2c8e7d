import mime from "mime";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FileField } from "../../../shared/app/field.ts";
import { SOURCE_FILE } from "../../../shared/app/loop-items.ts";
import { lineageOf } from "../../../shared/app/port-types.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { type Content, cleanMime, imageMime } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Deposit, deposit, findArtifacts, readContent } from "../run-artifacts.ts";
import { openPort } from "../stage-ports.ts";
import { failedItemsBefore, feedersOf } from "./failed-items.ts";
import type { StageRun, Unit } from "./stage-run.ts";

/**
 * The uploaded files that a review's rows name, and those whose items failed on the way to it. They are kept with the
 * gate, so its reviewers may open these and no others.
 */
export async function depositSourceFiles(stageRun: StageRun, unit: Unit): Promise<Deposit[]> {
  const fields = loopedFields(stageRun.definition, unit.stage);
  return fields.length > 0 ? stageRun.readCommitted((db) => depositNamed(db, stageRun, unit, fields)) : [];
}

async function depositNamed(
  db: Db,
  { run, definition }: StageRun,
  { stage, ports }: Unit,
  fields: FileField[],
): Promise<Deposit[]> {
  const failed = (await failedItemsBefore(db, run.id, definition, stage)).filter(({ are_files }) => are_files);
  const names = new Set([
    ...Object.values(ports).flatMap(({ content }) => namesIn(content)),
    ...failed.flatMap(({ items }) => items.map(({ label }) => label)),
  ]);
  const deposits: Deposit[] = [];
  for (const input of names.size > 0 ? await findArtifacts(db, { run_id: run.id, role: "input" }) : []) {
    const field = fields.find(({ uid }) => uid === input.def_uid);
    if (!field) continue;
    const { files = [] } = await openPort({ format: "file", multiple: true }, await readContent(db, input));
    for (const file of files.filter(({ name }) => names.has(name))) {
      deposits.push(await deposit(db, field, asUploaded(file.name, await file.bytes())));
    }
  }
  return deposits;
}

function loopedFields(definition: AppDefinition, review: Stage): FileField[] {
  return feedersOf(definition, review).flatMap(({ artifact_inputs, for_each }) => {
    const port = artifact_inputs.find(({ id }) => id === for_each?.over);
    const origin = port && lineageOf(definition, port.from).origin;
    return origin?.kind === "field" && origin.field.multiple ? [origin.field] : [];
  });
}

function namesIn(content: Content): string[] {
  if (content.format !== "csv") return [];
  const at = content.table.columns.indexOf(SOURCE_FILE);
  return at < 0 ? [] : content.table.rows.map((row) => row[at] ?? "");
}

function asUploaded(name: string, bytes: Uint8Array): Content {
  const picture = imageMime(bytes);
  return {
    format: picture ? "image" : "file",
    name,
    mime: picture ?? cleanMime(mime.getType(name) ?? undefined),
    bytes,
  };
}
