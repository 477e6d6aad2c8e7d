import { isDeepStrictEqual } from "node:util";
import type { DataType } from "../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Field } from "../../../shared/app/field.ts";
import { FORM } from "../../../shared/app/port-source.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { loadDefinition } from "../apps/index.ts";
import { previewUpload, type UploadPreview, findUpload, findUploads, NO_SUCH_UPLOAD, type Upload } from "../files/index.ts";
import { spend } from "./link-limits.ts";
import type { OpenLink } from "./open-link.ts";

/** The run reads files as the owner, so a visitor must not be able to name one of the owner's own. */
export async function admitFiles(
  db: Db,
  link: OpenLink,
  { input_schema }: AppDefinition,
  answers: Record<string, unknown>,
): Promise<void> {
  const isSent = (field: Field): boolean => field.type === "file" && Boolean(answers[field.id]);
  const sent = input_schema.filter(isSent);
  if (sent.length > 0) await spend(db, link, "reads_a_minute");
  for (const { id } of sent) {
    const ids = [answers[id]].flat().slice(0, LIMITS.filesInAField).map(String);
    const uploads = ids.length > 0 ? await findUploads(db, link.owner.id, ids) : [];
    if (uploads.some((upload) => upload.link_token !== link.token)) {
      throw new Refusal("invalid", NO_SUCH_UPLOAD, [{ path: `${FORM}.${id}`, message: NO_SUCH_UPLOAD }]);
    }
  }
}

/** Counts as one read of a file. */
export async function requireVisitorUpload(db: Db, link: OpenLink, id: string): Promise<Upload> {
  const upload = await findUpload(db, link.owner.id, id);
  if (upload?.link_token !== link.token) throw new Refusal("not_found", NO_SUCH_UPLOAD);
  await spend(db, link, "reads_a_minute");
  return upload;
}

/** Only as one of the form's fields would read it: a visitor may not have the server run a schema of their own. */
export async function previewVisitorUpload(db: Db, link: OpenLink, id: string, type: DataType): Promise<UploadPreview> {
  const upload = await requireVisitorUpload(db, link, id);
  const { input_schema } = await loadDefinition(db, link.app_id, link.version);
  const asked = [type.format, type.columns, type.schema];
  const isAsked = (field: Field): boolean =>
    field.type === "file" && isDeepStrictEqual([field.format ?? "file", field.columns, field.schema], asked);
  if (!input_schema.some(isAsked)) {
    throw new Refusal("invalid", "This form has no such file field. It may have changed: reload the page.");
  }
  return previewUpload(db, upload, type);
}
