import { ITS_MAKER, MEMBERS } from "../access.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";
import { PRIVATE_APP } from "../secrets.ts";

const SHAPE = { columns: [{ name: "id" }, { name: "note" }], key: ["id"] };

const table: Fixture = async ({ owner }) =>
  (await owner.trpc.storedTables.create.mutate({ name: PRIVATE_APP, ...SHAPE })).id;

export const rows: Rows = {
  "storedTables.list": [MEMBERS],
  "storedTables.create": [MEMBERS, { name: "Leads", ...SHAPE }],
  "storedTables.get": [ITS_MAKER, { id: table }],
};
