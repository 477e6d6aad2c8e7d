import { existsSync } from "node:fs";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { afterAll, expect, test } from "vitest";
import { runStagecraft } from "../../../e2e/support/stagecraft-process.ts";
import { SAMPLES, sampleFiles } from "../../../e2e/upgrades/sample.ts";
import { FEATURES } from "../../entry/http/features.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { createSecrets } from "../../platform/config/secrets.ts";
import { createTestDatabase } from "../../platform/db/testing/test-database.ts";
import { inspectBackup } from "./backup/backup-format.ts";
import { restoreBackup } from "./backup/restore-backup.ts";
import { SEALED_COLUMN } from "./workspace-secret.ts";

const database = await createTestDatabase();
const folder = await mkdtemp(join(tmpdir(), "stagecraft-secret-"));
afterAll(() => Promise.all([database.close(), rm(folder, { recursive: true })]));

const newest = (await readdir(SAMPLES))
  .filter((name) => /^\d/.test(name))
  .toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }))
  .at(-1);
const path = sampleFiles(newest ?? "").backup;
const header = await inspectBackup(path);
const first = header.secret ?? "";
await restoreBackup(database, { features: FEATURES, path, header, secrets: createSecrets(first), isFinal: true });
// The sample is older than signed webhooks.
await database.db
  .updateTable("triggers")
  .set({ sealed_secret: createSecrets(first).encrypt("a sender's secret") })
  .execute();
const env = { DATABASE_URL: database.url, STAGECRAFT_DATA_DIR: folder };

/** Tries the secret on all that looks like base64, in every column, whatever its name. */
async function readableWith(secret: string): Promise<string[]> {
  const [secrets, found] = [createSecrets(secret), [] as string[]];
  for (const { schema = "", name } of await database.db.introspection.getTables()) {
    const cells = sql<{ key: string; value: string }>`
      select cell.* from ${sql.id(schema, name)} t, json_each_text(to_json(t)) cell where length(cell.value) < 100000`;
    for (const { key, value } of (await cells.execute(database.db)).rows) {
      for (const [candidate] of value.matchAll(/[A-Za-z0-9+/]{38,}=*/g)) {
        try {
          found.push(`${name}.${key}: ${secrets.decrypt(candidate)}`);
        } catch {}
      }
    }
  }
  return found.toSorted();
}

test("rotating leaves nothing under the old secret, and loses nothing", async () => {
  const held = await readableWith(first);
  const sealed = (await database.db.introspection.getTables()).flatMap(({ name, columns }) =>
    columns.filter((column) => SEALED_COLUMN.test(column.name)).map((column) => `${name}.${column.name}`),
  );
  // A new encrypted column fails here until the sample gives it a value: see e2e/upgrades.
  expect(new Set(held.map((line) => line.split(":")[0]))).toEqual(new Set(sealed));

  await writeFile(join(folder, "secret"), first);
  expect(await runStagecraft(["secret", "rotate"], env)).toMatchObject({ code: 0 });
  const second = await readFile(join(folder, "secret"), "utf8");
  expect([await readableWith(first), await readableWith(second)]).toEqual([[], held]);

  // As if it had been killed between the commit and the renaming.
  await writeFile(join(folder, "secret"), first);
  await writeFile(join(folder, "secret.next"), second);
  expect(await runStagecraft(["secret", "rotate"], env)).toMatchObject({ code: 0 });
  expect([await readFile(join(folder, "secret"), "utf8"), existsSync(join(folder, "secret.next"))]).toEqual([
    second,
    false,
  ]);

  const given = { ...env, STAGECRAFT_SECRET: second, STAGECRAFT_NEW_SECRET: "a third secret" };
  const server = await startTestServer(given, { worker: false });
  const refused = await runStagecraft(["secret", "rotate"], given).finally(server.close);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("Stop every server") });
  expect(await runStagecraft(["secret", "rotate"], given)).toMatchObject({ code: 0 });
  expect(await readableWith("a third secret")).toEqual(held);
});

test("whatever the server encrypts goes under a name that rotating looks for", async () => {
  const root = join(import.meta.dirname, "../..");
  const sources = (await readdir(root, { recursive: true })).filter((file) => /(?<!\.test)\.ts$/.test(file));
  const others = [];
  for (const file of sources) {
    const lines = (await readFile(join(root, file), "utf8")).split("\n");
    if (lines.some((line) => line.includes(".encrypt(") && !/\bsealed(_\w+)?\b/.test(line))) others.push(file);
  }
  // One makes a cookie, one uses the caller's key, and one returns the value of `sealed_url`.
  expect(others.toSorted()).toEqual([
    "features/accounts/oidc/oidc-routes.ts",
    "features/webhooks/webhooks.ts",
    "platform/rpc/idempotency.ts",
  ]);
});
