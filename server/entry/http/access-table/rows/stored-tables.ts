import { uploadFile } from "../../testing/upload-file.ts";
import { APP_EDITORS, APP_OWNER, APP_READERS, MEMBERS } from "../access.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";
import { PRIVATE_APP } from "../secrets.ts";

const SHAPE = { columns: [{ name: "id" }, { name: "note" }], key: ["id"] };

/** It is shared as the App is, and has the App's name, which only some may read. */
const table: Fixture = async ({ owner: { trpc }, editor, visibility }) => {
  const name = visibility === "private" ? PRIVATE_APP : "Shared leads";
  const { id } = await trpc.storedTables.create.mutate({ name, ...SHAPE });
  await trpc.storedTables.upsert.mutate({ id, rows: [{ id: "a", note: name }] });
  const seenBy = visibility === "private" ? "private" : "team";
  await trpc.storedTables.setAccess.mutate({ id, visibility: seenBy, editors: [editor.actor.email] });
  return id;
};

const listed: Fixture<number> = (scene) => scene.get(table).then(() => 100);
const file: Fixture = ({ owner }) => uploadFile(owner, "leads.csv", "id,note\nb,New\n");
const heir: Fixture = ({ colleague }) => colleague.actor.id;

/** The upload is the owner's own. */
const IMPORTERS = { ...APP_EDITORS, editor: 404 };

export const rows: Rows = {
  "storedTables.list": [MEMBERS, { limit: listed }],
  "storedTables.create": [MEMBERS, { name: "Leads", ...SHAPE }],
  "storedTables.get": [APP_READERS, { id: table }],
  "storedTables.update": [APP_EDITORS, { id: table, key: ["id", "note"] }],
  "storedTables.previewUpdate": [APP_EDITORS, { id: table, key: ["note"] }],
  "storedTables.archive": [APP_OWNER, { id: table }],
  "storedTables.restore": [APP_OWNER, { id: table }],
  "storedTables.uses": [APP_READERS, { id: table }],
  "storedTables.setAccess": [APP_OWNER, { id: table, visitors: "read" }],
  "storedTables.handOver": [APP_OWNER, { id: table, owner_id: heir }],
  "storedTables.rows": [APP_READERS, { id: table }],
  "storedTables.upsert": [APP_EDITORS, { id: table, rows: [{ id: "b" }] }],
  "storedTables.deleteRows": [APP_EDITORS, { id: table, condition: 'id == "b"' }],
  "storedTables.window": [APP_READERS, { id: table }],
  "storedTables.edit": [APP_EDITORS, { id: table, revision: 1 }],
  "storedTables.previewImport": [IMPORTERS, { id: table, file }],
  "storedTables.import": [IMPORTERS, { id: table, file }],
  "GET /api/tables/:id/export": [APP_READERS, { id: table }],
};
