import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { runStagecraft } from "../../../e2e/support/stagecraft-process.ts";
import { OWNER, sampleFiles } from "../../../e2e/upgrades/sample.ts";
import { FEATURES } from "../../entry/http/features.ts";
import { createApiClient } from "../../entry/http/testing/api-client.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { agent, script } from "../../kernel/testing/stages.ts";
import { createSecrets } from "../../platform/config/secrets.ts";
import { createTestDatabase } from "../../platform/db/testing/test-database.ts";
import { cloneDatabase } from "../../platform/db/testing/test-postgres.ts";
import { MAIL_LOGIN, startMailbox } from "../mail/testing/mailbox.ts";
import { inspectBackup } from "./backup/backup-format.ts";
import { restoreBackup } from "./backup/restore-backup.ts";
import { writeBackup } from "./backup/write-backup.ts";
import { listLostKeys, SEALED_COLUMN } from "./workspace-secret.ts";

const folder = await mkdtemp(join(tmpdir(), "stagecraft-keys-"));
const mailbox = await startMailbox();
const { server, user, runner, model, service } = await startRig(
  { STAGECRAFT_SMTP_URL: mailbox.url },
  { worker: false },
);
const member = await server.addUser("Member");

const [orders, search, receiver] = [service.route(), service.route(), service.route()];
const provider = { name: "Keyed", base_url: model.url, model: "scripted" };
const { id: providerId } = await user.trpc.models.saveProvider.mutate({ ...provider, api_key: "old-key" });
const mail = { host: "127.0.0.1", port: mailbox.port, security: "none", sender: "a@example.com", ...MAIL_LOGIN };
await runner.call("PUT", "/api/mail/server", mail);
const searching = { setting: { engine: "tavily", base_url: search.url } };
await runner.call("PUT", "/api/skill-settings/search", { ...searching, api_key: "old-key" });
const headers = [{ name: "x-key", value: "{{secrets.key}}" }];
const tools = [
  { kind: "http", name: "find_order", description: "Finds one.", effect: "read", url: orders.url, headers },
];
await runner.call("POST", "/api/skills", {
  definition: { id: "shop", description: "Orders.", tools },
  secrets: { key: "old-key" },
});
await runner.call("POST", "/api/skills", {
  definition: { id: "style", description: "How.", instructions: "Be brief." },
  secrets: {},
});
await user.trpc.connects.saveSetup.mutate({ id: "github", client_id: "ours", client_secret: "old-key" });
await user.trpc.connects.saveSetup.mutate({
  id: "ledger",
  service: { name: "Ledger", hosts: [service.url], auth: "key" },
});
await member.trpc.connects.pasteKey.mutate({ id: "ledger", key: "old-key" });
const app_id = await runner.save([script("one", "1")]);
const schedule = await user.trpc.schedules.create.mutate({ app_id, every_minutes: 600, webhook_url: receiver.url });
const incoming = await user.trpc.incoming.save.mutate({ app_id });

const path = join(folder, "workspace.backup");
await writeBackup(server.services, path);
const DATABASE_URL = await cloneDatabase(inject("postgresUrl"), "template0");
const fresh = { DATABASE_URL, STAGECRAFT_DATA_DIR: folder };
const said = await runStagecraft(["restore", path], fresh);
const copy = await startTestServer({ ...server.env, ...fresh, STAGECRAFT_SECRET: "" });
const [admin, other] = [user, member].map(
  ({ token }) => new Runner(createApiClient(copy.url, { authorization: `Bearer ${token}` })),
);
const { trpc } = admin.client;
afterAll(async () => {
  await Promise.all([copy.close(), mailbox.close()]);
  await rm(folder, { recursive: true });
});

const missing = async (as = admin) => (await as.client.trpc.operations.lostKeys.query()).map(({ kind }) => kind);
const calling = (tool: string, args = {}) => [
  { id: "call", stage_type: "tool", tool, arguments: args, artifact_defs: [{ id: "reply", format: "json" }] },
];

test("a plain restore on a fresh machine lists what to enter again, and each person sees their part", async () => {
  expect(said).toMatchObject({ code: 0, stderr: "" });
  expect(said.stdout).toContain("The API key of the model provider “Keyed”: an admin, at /settings/models");
  expect(said.stdout).toContain(`The connect to Ledger: ${member.actor.email}`);
  expect(said.stdout).toContain("restore it again into an empty workspace with the old secret");
  expect(await missing()).toEqual(["model", "search", "mail", "provider", "skill", "webhook"]);
  expect(await missing(other)).toEqual(["connect"]);
});

test("a model is not called until its key is entered", async () => {
  model.script(["Hello."]);
  const app = await admin.save([agent("write", { provider: "Keyed" })]);
  expect((await admin.run(app)).error).toMatchObject({ code: "model_not_configured" });
  await trpc.models.saveProvider.mutate({ ...provider, id: providerId });
  expect([await missing(), model.requests]).toEqual([expect.arrayContaining(["model"]), []]);
  await trpc.models.saveProvider.mutate({ ...provider, id: providerId, api_key: "new-key" });
  expect((await admin.run(app)).status).toBe("completed");
});

test("tools send nothing without their keys, and cannot be saved without them", async () => {
  const app = await admin.save(calling("find_order"));
  expect((await admin.run(app)).error?.message).toContain("not restored");
  expect((await admin.saveAndRun(calling("web_search", { query: "rain" }))).error?.message).toContain("not set up");
  expect([orders.received, search.received]).toEqual([[], []]);

  const [{ team }] = await admin.call("GET", "/api/skills");
  expect(team).toMatchObject({ secrets_lost: true, secret_names: ["key"] });
  const edit = { definition: team.definition, revision: team.revision };
  await expect(trpc.skills.save.mutate({ ...edit, secrets: { key: null } })).rejects.toThrow("Enter");
  expect((await admin.client.rest("PUT", "/api/skill-settings/search", searching)).status).toBe(422);
  await trpc.skills.save.mutate({ ...edit, secrets: { key: "new-key" } });
  await admin.call("PUT", "/api/skill-settings/search", { ...searching, api_key: "new-key" });
  await admin.run(app);
  expect(orders.received.map((request) => service.headersOf(request)["x-key"])).toEqual(["new-key"]);
});

test("mail and connects wait for theirs", async () => {
  expect((await admin.call("POST", "/api/mail/server/test", { ...mail, password: "" })).error).toContain(
    "not restored",
  );
  await admin.call("PUT", "/api/mail/server", mail);
  await expect(trpc.connects.authorize.mutate({ id: "github", permissions: ["read"] })).rejects.toThrow(
    "must first set",
  );
  await trpc.connects.saveSetup.mutate({ id: "github", client_id: "ours", client_secret: "new-key" });
  const ledger = async () => (await other.client.trpc.connects.list.query()).find(({ id }) => id === "ledger")?.connect;
  expect(await ledger()).toMatchObject({ lapsed: true });
  await other.client.trpc.connects.pasteKey.mutate({ id: "ledger", key: "new-key" });
  expect([(await ledger())?.lapsed, await missing(other)]).toEqual([false, []]);
});

test("a webhook is kept and sends nothing, then gets a new secret with its address", async () => {
  const { webhook_url } = await trpc.schedules.get.query({ id: schedule.id });
  await trpc.schedules.update.mutate({ id: schedule.id, webhook_url });
  const [{ id }] = await trpc.webhooks.list.query({ app_id });
  const deliveries = async () => (await trpc.webhooks.deliveries.query({ id })).items;
  await trpc.schedules.run.mutate({ id: schedule.id });
  await expect.poll(deliveries).toMatchObject([{ attempts: [{ detail: expect.stringContaining("Not sent") }] }]);

  expect((await trpc.webhooks.update.mutate({ id, url: receiver.url })).secret).toMatch(/^whsec_/);
  await trpc.webhooks.send.mutate({ id });
  await expect.poll(deliveries).toMatchObject([{ status: "delivered" }, { status: "failed" }]);
  expect(receiver.received).toHaveLength(1);
  expect(await missing()).not.toContain("webhook");
});

test("an incoming webhook works at its old address, which can no longer be shown", async () => {
  expect(await trpc.incoming.get.query({ app_id })).toMatchObject({ url: null, is_hidden: true });
  const { body } = await copy.anonymous.rest("POST", `${new URL(incoming.url ?? "").pathname}?wait=50`);
  expect(body.status).toBe("completed");
});

test("the first release's backup comes back without its secret, and leaves nothing unreadable", async () => {
  const database = await createTestDatabase();
  onTestFinished(database.close);
  const { backup } = sampleFiles("0.1.0");
  const header = { ...(await inspectBackup(backup)), secret: undefined };
  const secrets = createSecrets("a later secret");
  await restoreBackup(database, { features: FEATURES, path: backup, header, secrets, isFinal: false });
  const kinds = (await listLostKeys({ db: database.db, features: FEATURES })).map(({ kind }) => kind);
  expect(kinds).toEqual(["model", "search", "mail", "sign_in", "provider", "connect", "skill", "webhook"]);
  for (const table of await database.db.introspection.getTables()) {
    for (const { name } of table.columns.filter((column) => SEALED_COLUMN.test(column.name))) {
      const left = sql`select from ${sql.id(table.name)} where ${sql.id(name)} <> ''`;
      expect([name, (await left.execute(database.db)).rows]).toEqual([name, []]);
    }
  }

  const restored = await startTestServer(
    { DATABASE_URL: database.url, STAGECRAFT_SECRET: "a later secret" },
    { worker: false },
  );
  onTestFinished(restored.close);
  await restored.anonymous.trpc.accounts.signIn.mutate(OWNER);
  const sent = await fetch(`${restored.url}/api/oidc/start`, { redirect: "manual" });
  expect(sent.headers.get("location")).toContain("failure=not_set_up");
});
