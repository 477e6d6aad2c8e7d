import { afterAll, describe, expect, test } from "vitest";
import { createApiClient } from "../../entry/http/testing/api-client.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import type { TestUser } from "../../entry/http/testing/test-user.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { review } from "../../kernel/testing/stages.ts";

const server = await startTestServer();
afterAll(server.close);
const admin = await server.addUser("Admin", "admin");
const { team, invitations } = admin.trpc;
const password = "a password for tests";

async function invite(input = {}, inviter = admin) {
  const { id, link } = await inviter.trpc.invitations.create.mutate(input);
  return { id, token: new URL(link).searchParams.get("token") ?? "" };
}

function join(token: string, email: string) {
  return server.anonymous.rest("POST", "/trpc/invitations.accept", { token, name: "Newcomer", email, password });
}

const isOpen = (token: string) => server.anonymous.trpc.invitations.read.query({ token }).then(Boolean, () => false);

async function saveApp(owner: TestUser, name: string, sharing = {}, stage = review("look")) {
  const id = await new Runner(owner).save([stage], { name });
  await owner.trpc.apps.setAccess.mutate({ id, ...sharing });
  return id;
}

describe("an invitation", () => {
  test("admits no more people than it is for, however they race", async () => {
    const { token } = await invite({ uses: 2 });
    const replies = await Promise.all(["a", "b", "c"].map((name) => join(token, `${name}@example.com`)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 404]);
  });

  test("for one address takes no other, and a refusal does not use it up", async () => {
    const { token } = await invite({ email: " Named@Example.com" });
    expect((await join(token, "other@example.com")).body.error.message).toBe(
      "This invitation is for named@example.com.",
    );
    expect((await join(token, "named@example.com")).status).toBe(200);
    await expect(invite({ email: "named@example.com" })).rejects.toThrow("already an account");
  });

  test("ends when it is revoked, expires, or its maker stops being an admin", async () => {
    const other = await server.addUser("Other", "admin");
    const made = [await invite(), await invite(), await invite({}, other), await invite()];
    await invitations.revoke.mutate({ id: made[0].id });
    await server.db
      .updateTable("invitations")
      .set({ expires_at: new Date(0) })
      .where("id", "=", made[1].id)
      .execute();
    await team.setRole.mutate({ id: other.actor.id, role: "member" });
    expect(await Promise.all(made.map(({ token }) => isOpen(token)))).toEqual([false, false, false, true]);
    expect((await other.rest("GET", "/api/invitations")).status).toBe(403);
  });
});

test("the last admin can be neither demoted nor removed", async () => {
  const { id } = admin.actor;
  await expect(team.setRole.mutate({ id, role: "member" })).rejects.toThrow("only admin");
  await expect(team.remove.mutate({ id })).rejects.toThrow("only admin");
});

describe("removing someone", () => {
  test("ends their session, token, sockets, password and password link, and shuts only them out of the link that they came by", async () => {
    const email = "leaver@example.com";
    const { token } = await invite({ uses: 5 });
    const cookie = (await join(token, email)).headers.getSetCookie()[0].split(";")[0];
    const browser = createApiClient(server.url, { cookie });
    const made = await browser.trpc.tokens.create.mutate({ name: "Job" });
    const job = createApiClient(server.url, { authorization: `Bearer ${made.token}` });
    const sockets = [await browser.socket("/drafts"), await job.socket("/runs")];
    const { user, link } = await admin.trpc.accounts.resetPassword.mutate({ email });

    expect((await admin.rest("DELETE", `/api/members/${user.id}`)).status).toBe(200);

    await expect.poll(() => sockets.map((socket) => socket.connected)).toEqual([false, false]);
    for (const socket of sockets) socket.close();
    for (const client of [browser, job]) expect((await client.rest("GET", "/api/apps")).status).toBe(401);
    const { accounts } = server.anonymous.trpc;
    await expect(accounts.signIn.mutate({ email, password })).rejects.toThrow("do not match");
    await expect(accounts.setPassword.mutate({ token: link.replace(/.*=/, ""), password })).rejects.toThrow("expired");
    expect((await join(token, email)).body.error.message).toContain("was removed");
    expect((await join(token, "colleague@example.com")).status).toBe(200);
    expect((await join((await invite({ email })).token, email)).status).toBe(200);
  });

  test("revokes the invitations that they made, and an admin who leaves is followed by another", async () => {
    const leaver = await server.addUser("Leaver", "admin");
    const { token } = await invite({ email: "friend@example.com" }, leaver);
    await saveApp(leaver, "Own");
    const { heir_id, dependents } = await leaver.trpc.team.remove.mutate({ id: leaver.actor.id });
    expect(heir_id).toBe(admin.actor.id);
    expect(dependents).toContainEqual(expect.objectContaining({ name: "For friend@example.com", fate: "ends" }));
    expect(await isOpen(token)).toBe(false);
  });

  test("needs an heir to be named for shared Apps, and one who stays", async () => {
    const leaver = await server.addUser("Leaver");
    const { id } = leaver.actor;
    await saveApp(leaver, "Shared", { visibility: "team" });
    for (const heir_id of [undefined, id])
      await expect(team.remove.mutate({ id, heir_id })).rejects.toThrow("Choose another member");
    await expect(team.remove.mutate({ id, heir_id: "usr_nobody" })).rejects.toThrow("no such member");
    expect(await leaver.rest("GET", "/api/apps")).toMatchObject({ body: [{ name: "Shared" }] });
  });
});

test("an owner who hands an App over goes on as its editor", async () => {
  const [owner, heir] = [await server.addUser(), await server.addUser()];
  const id = await saveApp(owner, "Handed");
  await owner.trpc.team.handOver.mutate({ id, owner_id: heir.actor.id });
  await expect(owner.trpc.drafts.get.query({ app_id: id })).resolves.toBeDefined();
  expect((await owner.rest("DELETE", `/api/apps/${id}`)).status).toBe(403);
  expect((await heir.rest("DELETE", `/api/apps/${id}`)).status).toBe(200);
});

test("the audit log filters and pages, outlives a member, and does not name a private App", async () => {
  const member = await server.addUser("Audited");
  const actor_id = member.actor.id;
  await saveApp(member, "Private");
  await saveApp(member, "Open", { visibility: "team" });
  await team.remove.mutate({ id: actor_id, heir_id: (await server.addUser()).actor.id });

  const first = await team.auditLog.query({ actor_id, area: "sharing", limit: 1 });
  const second = await team.auditLog.query({ actor_id, area: "sharing", limit: 1, cursor: first.next_cursor });
  expect([...first.items, ...second.items]).toMatchObject([
    { action: "sharing.changed", actor_name: "Audited", app_name: "Open", detail: { visibility: "team" } },
    { action: "sharing.changed", app_name: null },
  ]);
  expect(second.next_cursor).toBeNull();
  expect((await admin.rest("GET", "/api/audit-log?before=2001-01-01")).body).toEqual([]);
  expect((await admin.rest("GET", "/api/audit-log?since=yesterday")).status).toBe(422);
});

test("the audit log keeps who someone was, and what changed from what", async () => {
  const person = await server.addUser("Before", "admin");
  const { id: actor_id, email } = person.actor;
  const { id } = (await person.rest("POST", "/api/apps", { name: "Hidden" })).body;
  await person.rest("PUT", `/api/apps/${id}`, { name: "Old name" });
  await person.trpc.apps.setAccess.mutate({ id, visibility: "team" });
  await person.rest("PUT", `/api/apps/${id}`, { name: "New name" });
  await person.rest("PUT", "/api/account", { name: "After" });
  for (const limit_usd of [5, 7]) await person.rest("PUT", "/api/budgets", { scope: "app", subject_id: id, limit_usd });

  const { items } = await admin.trpc.team.auditLog.query({ actor_id });
  expect(items.filter(({ action }) => /renamed|budget/.test(action))).toMatchObject([
    { actor_name: "After", actor_email: email, app_name: "New name", changes: { limit_usd: { from: 5, to: 7 } } },
    { changes: { limit_usd: { from: null, to: 5 } } },
    { actor_name: "Before", changes: { name: { from: "Before", to: "After" } } },
    { actor_name: "Before", actor_email: email, changes: { name: { from: "Old name", to: "New name" } } },
    { action: "app.renamed" },
  ]);
  expect(JSON.stringify(items)).not.toContain("Hidden");

  const app_id = (await person.rest("POST", "/api/apps", { name: "Hidden" })).body.id;
  const schedule = await person.trpc.schedules.create.mutate({ app_id, name: "Hidden", every_minutes: 600 });
  await person.trpc.schedules.update.mutate({ id: schedule.id, name: "Hidden too", email_to: ["team@example.com"] });
  await person.rest("POST", "/api/triggers", { app_id, kind: "webhook", name: "Hidden" });
  const logOf = async ({ trpc }: typeof admin) => JSON.stringify(await trpc.team.auditLog.query({ app_id }));
  expect(await logOf(admin)).toContain("team@example.com");
  expect(await logOf(admin)).not.toContain("Hidden");
  expect(await logOf(person)).toContain("Hidden too");
});
