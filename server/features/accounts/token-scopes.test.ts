import { afterAll, expect, onTestFinished, test } from "vitest";
import { listProcedures } from "../../entry/http/features.ts";
import { createApiClient } from "../../entry/http/testing/api-client.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { review, script } from "../../kernel/testing/stages.ts";

const server = await startTestServer();
afterAll(server.close);

const owner = await server.addUser("Owner", "admin");
const runner = new Runner(owner);
const STAGES = [script("count", "1")];
const [ours, other] = await Promise.all([runner.saveAndRun(STAGES), runner.saveAndRun(STAGES)]);

async function tokenWith(limits: object, maker = owner.rest) {
  const { body } = await maker("POST", "/api/tokens", { name: "Job", ...limits });
  return { ...body, ...createApiClient(server.url, { authorization: `Bearer ${body.token}` }) };
}

const { app_id } = ours;
const reader = await tokenWith({ scope: "read" });
const starter = await tokenWith({ scope: "run" });
const oneStarter = await tokenWith({ scope: "run", app_id });
const oneWriter = await tokenWith({ scope: "write", app_id });
const TOKENS = [reader, starter, oneStarter, oneWriter];

const upload = new FormData();
upload.set("file", new Blob(["a"]), "a.txt");
const definition = { name: "Test App", stages: STAGES };
const callsOther = { name: "Test App", stages: [{ id: "child", stage_type: "app", app_id: other.app_id }] };

// biome-ignore format: the statuses are for a token to read, to run, to run one App and to write one App
test.each([
  ["read the App", "GET", `/api/apps/${app_id}`, undefined, [200, 200, 200, 200]],
  ["read another App", "GET", `/api/apps/${other.app_id}`, undefined, [200, 200, 404, 404]],
  ["export another App", "GET", `/api/apps/${other.app_id}/export`, undefined, [200, 200, 404, 404]],
  ["run the App", "POST", `/api/apps/${app_id}/run`, {}, [403, 201, 201, 201]],
  ["run another App, naming the App in the body", "POST", `/api/apps/${other.app_id}/run`, { app_id }, [403, 201, 404, 404]],
  ["run another App by tRPC", "POST", "/trpc/runs.start", { app_id: other.app_id }, [403, 200, 404, 404]],
  ["upload", "POST", "/api/files", upload, [403, 201, 201, 201]],
  ["save the App", "PUT", `/api/apps/${app_id}`, definition, [403, 403, 403, 200]],
  ["make another App a stage", "PUT", `/api/apps/${app_id}`, callsOther, [403, 403, 403, 422]],
  ["share the App", "PUT", `/api/apps/${app_id}/access`, { visibility: "public" }, [403, 403, 403, 403]],
  ["list the App's runs", "GET", `/api/app-executions?app_id=${app_id}`, undefined, [200, 200, 200, 200]],
  ["list all runs", "GET", "/api/app-executions", undefined, [200, 200, 403, 403]],
  ["follow the App's run", "GET", `/api/app-executions/${ours.id}/stream`, undefined, [200, 200, 200, 200]],
  ["follow another run", "GET", `/api/app-executions/${other.id}/stream`, undefined, [200, 200, 404, 404]],
  ["download the App's artifact", "GET", `/api/artifacts/${ours.artifacts[0]?.id}/download`, undefined, [200, 200, 200, 200]],
  ["download another artifact", "GET", `/api/artifacts/${other.artifacts[0]?.id}/download`, undefined, [200, 200, 404, 404]],
  ["ask for its headers", "HEAD", `/api/artifacts/${other.artifacts[0]?.id}/download`, undefined, [200, 200, 404, 404]],
  ["make a token", "POST", "/api/tokens", { name: "Wider" }, [403, 403, 403, 403]],
])("narrow tokens that %s", async (_title, method, path, body, statuses) => {
  const replies = TOKENS.map((token) => (method === "HEAD" ? token.fetch(path, { method }) : token.rest(method, path, body)));
  expect((await Promise.all(replies)).map(({ status }) => status)).toEqual(statuses);
});

test("a procedure with no rule is closed to every narrow token", async () => {
  const unlisted = listProcedures().filter(({ meta }) => !meta.public && !meta.token);
  const calls = unlisted.flatMap(({ name }) =>
    [starter, oneWriter].map(async (token) => [
      name,
      (await token.rest("POST", `/trpc/${name}`, { id: app_id, app_id })).status,
    ]),
  );
  expect(calls.length).toBeGreaterThan(100);
  expect((await Promise.all(calls)).filter(([, status]) => status !== 403)).toEqual([]);
});

test("a token for one App lists it alone, and follows its child runs to their gates", async () => {
  const child = await runner.save([review("look")]);
  const parent = await runner.save([{ id: "child", stage_type: "app", app_id: child }]);
  const token = await tokenWith({ scope: "run", app_id: parent });
  expect((await token.rest("GET", "/api/apps")).body).toMatchObject([{ id: parent }]);

  const job = new Runner(token);
  const waiting = await job.run(parent);

  expect(await job.read({ id: waiting.gates[0]?.execution_id ?? "" })).toMatchObject({ app_id: child });
  expect((await token.rest("POST", `/api/apps/${child}/run`)).status).toBe(404);
  expect((await job.cancel(waiting)).status).toBe("cancelled");
});

test("a link for the team takes a token for one App as nobody", async () => {
  await runner.call("PUT", `/api/apps/${other.app_id}/access`, { visibility: "team" });
  const { id } = await runner.call("POST", "/api/shares", { execution_id: other.id });
  expect((await oneWriter.rest("GET", `/api/shares/${id}`)).status).toBe(401);
  expect((await oneWriter.rest("GET", `/api/shares/${id}/artifacts/${other.artifacts[0]?.id}`)).status).toBe(401);
});

test("a socket watches only what its token reaches", async () => {
  await expect(reader.socket("/drafts")).rejects.toThrow(/scope write/);
  const socket = await oneStarter.socket("/runs");
  onTestFinished(() => void socket.close());
  expect(await socket.emitWithAck("watch", { run_id: other.id, after: 0 })).toEqual({ ok: false });
  expect(await socket.emitWithAck("watch", { run_id: ours.id, after: 0 })).toEqual({ ok: true });
});

test("a token cannot make one that outlives it, and stops when it expires", async () => {
  const brief = await tokenWith({ days: 1 });
  for (const days of [30, null]) expect((await tokenWith({ days }, brief.rest)).expires_at).toBe(brief.expires_at);

  await server.db.updateTable("api_tokens").set({ expires_at: new Date() }).where("id", "=", brief.id).execute();

  const reply = await brief.rest("GET", "/api/apps");
  expect([reply.status, reply.headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
  await expect(brief.socket("/runs")).rejects.toThrow(/expired/);
});

test("a misspelt limit makes no token", async () => {
  expect((await owner.rest("POST", "/api/tokens", { name: "Job", scopes: ["read"] })).status).toBe(422);
});

test("revoking a token revokes those that it made, and theirs, and leaves the one that made it", async () => {
  const first = await tokenWith({});
  const leaked = await tokenWith({ name: "Leaked" }, first.rest);
  const child = await tokenWith({ name: "Child" }, leaked.rest);
  const grandchild = await tokenWith({ name: "Grandchild", scope: "read" }, child.rest);
  const socket = await grandchild.socket("/runs");
  onTestFinished(() => void socket.close());
  expect(await owner.trpc.tokens.list.query()).toContainEqual(
    expect.objectContaining({ id: child.id, parent_id: leaked.id }),
  );

  await runner.call("DELETE", `/api/tokens/${leaked.id}`);

  const replies = await Promise.all([first, leaked, child, grandchild].map((token) => token.rest("GET", "/api/apps")));
  expect(replies.map(({ status }) => status)).toEqual([200, 401, 401, 401]);
  await expect.poll(() => socket.connected).toBe(false);
  const logged = await server.db
    .selectFrom("audit_log")
    .select("detail")
    .where("action", "=", "token.revoked")
    .execute();
  expect(logged.map(({ detail }) => detail.name).sort()).toEqual(["Child", "Grandchild", "Leaked"]);
});

test("revoking a token ends the invitations and password links that came from it, and no others", async () => {
  const leaked = await tokenWith({});
  const child = await tokenWith({}, leaked.rest);
  const { email } = (await server.addUser()).actor;
  const kept = await runner.call("POST", "/api/invitations", {});
  await child.rest("POST", "/api/invitations", { role: "admin" });
  const { link } = (await child.rest("POST", "/api/password-links", { email })).body;
  expect(await runner.call("GET", "/api/invitations")).toHaveLength(2);

  await runner.call("DELETE", `/api/tokens/${leaked.id}`);

  expect(await runner.call("GET", "/api/invitations")).toMatchObject([{ id: kept.id }]);
  const reset = { token: new URL(link).searchParams.get("token") ?? "", password: "a thief's password" };
  await expect(server.anonymous.trpc.accounts.setPassword.mutate(reset)).rejects.toThrow("expired");
});
