import { randomUUID } from "node:crypto";
import { ADMINS, MEMBERS } from "../access.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";
import { SAVED_KEY } from "../secrets.ts";

/** At the test's own server, which answers that it has no such route. */
const connection: Fixture<{ name: string; base_url: string }> = ({ server }) => ({
  name: randomUUID(),
  base_url: `${server.url}/api/no-models`,
  api_key: SAVED_KEY,
});

const provider: Fixture = async (scene) =>
  (await scene.admin.trpc.models.saveProvider.mutate(await connection(scene))).id;

export const rows: Rows = {
  "models.saveProvider": [ADMINS, connection],
  "models.status": [MEMBERS],
  "models.choices": [MEMBERS],
  "models.providers": [ADMINS],
  "models.removeProvider": [ADMINS, { id: provider }],
  "models.setDefault": [ADMINS, { id: provider }],
  "models.test": [ADMINS, connection],
  "models.prices": [ADMINS],
  "models.pricesInUse": [ADMINS],
  "models.setPrice": [ADMINS, { model: "small", input_usd: 1, output_usd: 2 }],
  "models.removePrice": [ADMINS, { model: "small" }],
};
