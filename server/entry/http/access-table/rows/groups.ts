import { randomUUID } from "node:crypto";
import { ADMINS, MEMBERS } from "../access.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";

const name: Fixture = () => randomUUID();
const group: Fixture = async ({ admin }) => (await admin.trpc.groups.create.mutate({ name: randomUUID() })).id;

export const rows: Rows = {
  "groups.directory": [MEMBERS],
  "groups.list": [MEMBERS],
  "groups.create": [ADMINS, { name }],
  "groups.update": [ADMINS, { id: group, members: [] }],
  "groups.uses": [ADMINS, { id: group }],
  "groups.remove": [ADMINS, { id: group }],
};
