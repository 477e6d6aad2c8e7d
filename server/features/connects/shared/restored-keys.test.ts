import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { createApiClient } from "../../../entry/http/testing/api-client.ts";
import { startTestServer } from "../../../entry/http/testing/test-server.ts";
import { Runner } from "../../../kernel/testing/runner.ts";
import { createSecrets } from "../../../platform/config/secrets.ts";
import { createTestDatabase } from "../../../platform/db/testing/test-database.ts";
import { inspectBackup } from "../../operations/backup/backup-format.ts";
import { restoreBackup } from "../../operations/backup/restore-backup.ts";
import { writeBackup } from "../../operations/backup/write-backup.ts";
import { LIST_MAIL } from "../testing/connect-rig.ts";
import { startSharedRig } from "../testing/shared-rig.ts";

const folder = await mkdtemp(join(tmpdir(), "stagecraft-shared-"));
afterAll(() => rm(folder, { recursive: true }));
const path = join(folder, "workspace.backup");
const { server, admin, runner, mailbox, grant } = await startSharedRig();
const support = await mailbox();
const app_id = await runner.save([LIST_MAIL]);
await grant(support, app_id);
await writeBackup(server.services, path);

async function restore(otherSecret?: string) {
  const database = await createTestDatabase();
  const { features } = server.services;
  const secrets = otherSecret ? createSecrets(otherSecret) : server.services.secrets;
  await restoreBackup(database, { features, path, header: await inspectBackup(path), secrets, isFinal: true });
  await database.close();
  const env = { ...server.env, DATABASE_URL: database.url, ...(otherSecret && { STAGECRAFT_SECRET: otherSecret }) };
  const copy = await startTestServer(env);
  onTestFinished(copy.close);
  return new Runner(createApiClient(copy.url, { authorization: `Bearer ${admin.token}` }));
}

test("a shared connect comes back from a backup with its key and its grants", async () => {
  const there = await restore();
  expect((await there.output(await there.run(app_id), "list")).messages[0].subject).toBe(`For ${support.account}`);
});

test("without the secret it keeps its grants, and runs say that it must be connected again", async () => {
  const there = await restore("another-secret-that-is-long-enough-for-this");
  expect((await there.run(app_id)).error).toMatchObject({
    code: "connect_unauthorized",
    message: expect.stringContaining(support.name),
  });
  expect(await there.call("GET", "/api/shared-connects")).toMatchObject([
    { provider: { connect: { lapsed: true, lost: true } }, grants: [{ app: { id: app_id } }] },
  ]);
});
