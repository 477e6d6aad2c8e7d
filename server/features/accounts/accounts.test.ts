import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { type ApiClient, createApiClient } from "../../entry/http/testing/api-client.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { setupToken } from "./accounts-router.ts";
import { addUser } from "./users.ts";

const PASSWORD = "correct horse battery";
const ADMIN = { name: "Admin", email: "admin@example.com", password: PASSWORD };

const server = await startTestServer({}, { worker: false });
const admin = await server.addUser("Admin", "admin");
afterAll(server.close);

function refusal(code: string): object {
  return { data: { refusal: { code } } };
}

/** Calls a procedure that starts a session, and returns a client that holds its cookie. */
async function session(procedure: string, input: object, from: ApiClient = server.anonymous): Promise<ApiClient> {
  const reply = await from.rest("POST", `/trpc/accounts.${procedure}`, input);
  expect(reply.body).not.toHaveProperty("error");
  const cookies = reply.headers.getSetCookie();
  expect(cookies[0]).toMatch(/HttpOnly; SameSite=Lax/);
  return createApiClient(server.url, { cookie: cookies.map((cookie) => cookie.split(";")[0]).join("; ") });
}

function tokenOf({ link }: { link: string }): string {
  return new URL(link).searchParams.get("token") ?? "";
}

async function join(email: string): Promise<ApiClient> {
  return session("setPassword", { token: await passwordToken(email), password: PASSWORD });
}

async function passwordToken(email: string): Promise<string> {
  await addUser(server.db, { email: email.trim().toLowerCase(), role: "member" });
  return tokenOf(await admin.trpc.accounts.resetPassword.mutate({ email }));
}

async function signedInAs(client: ApiClient): Promise<string | undefined> {
  return (await client.trpc.accounts.session.query()).actor?.email;
}

describe("the first admin", () => {
  test("of several racing set-ups one wins, and there is no sign-up afterwards", async () => {
    const fresh = await startTestServer({}, { worker: false });
    onTestFinished(fresh.close);
    const { accounts } = fresh.anonymous.trpc;
    expect(await accounts.session.query()).toEqual({ actor: null, needs_setup: true, needs_setup_link: false });

    await Promise.allSettled(
      ["a", "b", "c"].map((name) => accounts.setUp.mutate({ ...ADMIN, email: `${name}@example.com` })),
    );

    expect(await fresh.db.selectFrom("users").select("role").execute()).toEqual([{ role: "admin" }]);
    await expect(accounts.setUp.mutate(ADMIN)).rejects.toMatchObject(refusal("forbidden"));
    expect((await fresh.anonymous.rest("POST", "/api/auth/sign-up/email", ADMIN)).status).toBe(404);
  });

  test("a server with a public address takes the link, once", async () => {
    const fresh = await startTestServer({ STAGECRAFT_URL: "https://stagecraft.example.com" }, { worker: false });
    onTestFinished(fresh.close);
    const { accounts } = fresh.anonymous.trpc;
    const token = setupToken(fresh.services);
    expect(await accounts.session.query()).toMatchObject({ needs_setup_link: true });
    await expect(accounts.setUp.mutate(ADMIN)).rejects.toThrow("set-up link");
    await expect(accounts.setUp.mutate({ ...ADMIN, token: "wrong" })).rejects.toThrow("set-up link");

    const reply = await fresh.anonymous.rest("POST", "/trpc/accounts.setUp", { ...ADMIN, token });

    expect(reply.headers.get("set-cookie")).toContain("Secure");
    await expect(accounts.setUp.mutate({ ...ADMIN, email: "b@example.com", token })).rejects.toThrow(
      "already has an admin",
    );
  });

  test("a server that listens beyond loopback needs the link too", () => {
    expect(
      setupToken({ ...server.services, settings: { ...server.services.settings, host: "0.0.0.0" } }),
    ).toBeDefined();
  });
});

describe("passwords", () => {
  test("a link signs a new member in and works once; the email's case does not matter", async () => {
    const token = await passwordToken(" New@Example.com");
    expect(await signedInAs(await session("setPassword", { token, password: PASSWORD }))).toBe("new@example.com");
    await expect(server.anonymous.trpc.accounts.setPassword.mutate({ token, password: PASSWORD })).rejects.toThrow(
      "already used",
    );
    expect(await signedInAs(await session("signIn", { email: "NEW@example.com", password: PASSWORD }))).toBe(
      "new@example.com",
    );
  });

  test("a reset replaces the earlier link and ends the old sessions", async () => {
    const email = "reset@example.com";
    const old = await join(email);
    const first = tokenOf(await admin.trpc.accounts.resetPassword.mutate({ email }));
    const second = tokenOf(await admin.trpc.accounts.resetPassword.mutate({ email }));
    await expect(
      server.anonymous.trpc.accounts.setPassword.mutate({ token: first, password: PASSWORD }),
    ).rejects.toThrow("expired");
    await session("setPassword", { token: second, password: "another password" });
    expect(await signedInAs(old)).toBeUndefined();
  });

  test("changing one takes the current one", async () => {
    const member = await join("change@example.com");
    const password = "another password";
    await expect(member.trpc.accounts.changePassword.mutate({ current: "wrong", password })).rejects.toThrow(
      "current password",
    );
    expect(await signedInAs(await session("changePassword", { current: PASSWORD, password }, member))).toBe(
      "change@example.com",
    );
    await session("signIn", { email: "change@example.com", password });
  });

  describe("a stranger's wrong ones", () => {
    async function guess(email: string, times: number, headers: (index: number) => Record<string, string>) {
      const replies = Array.from({ length: times }, (_, index) =>
        server.anonymous.rest("POST", "/trpc/accounts.signIn", { email, password: "a guess" }, headers(index)),
      );
      return (await Promise.all(replies)).filter(({ status }) => status === 401).length;
    }

    test("leave the member's browser a way in, from the same address and after signing out", async () => {
      const email = "known@example.com";
      const [browser, neighbour] = [await join(email), await join("neighbour@example.com")];
      await browser.trpc.accounts.signOut.mutate();
      expect(await guess(email, 11, () => ({}))).toBe(10);
      await expect(neighbour.trpc.accounts.signIn.mutate({ email, password: PASSWORD })).rejects.toThrow("Too many");
      await session("signIn", { email, password: PASSWORD }, browser);
    });

    test("leave a new browser a way in, behind a proxy that the server was not told of", async () => {
      const email = "proxied@example.com";
      const member = await join(email);
      expect(await guess(email, 11, (index) => ({ "x-forwarded-for": `10.0.0.${index}, 203.0.113.7` }))).toBe(10);
      const elsewhere = createApiClient(server.url, { "x-forwarded-for": "198.51.100.4" });
      expect(await signedInAs(await session("signIn", { email, password: PASSWORD }, elsewhere))).toBe(email);
      await session("changePassword", { current: PASSWORD, password: "another password" }, member);
    });
  });

  test("a burst of guesses is cut off at ten", async () => {
    const guess = { email: "nobody@example.com", password: "a guess" };
    const replies = await Promise.all(
      Array.from({ length: 12 }, () => server.anonymous.rest("POST", "/trpc/accounts.signIn", guess)),
    );
    expect(replies.map(({ status }) => status).sort()).toEqual([...Array(10).fill(401), 429, 429]);
  });
});

test("signing out ends the session and its sockets", async () => {
  const member = await join("out@example.com");
  const socket = await member.socket("/");
  await member.trpc.accounts.signOut.mutate();
  expect(await signedInAs(member)).toBeUndefined();
  await expect.poll(() => socket.connected).toBe(false);
  socket.close();
});

test("a token acts as its owner, is stored only as a hash, and ends with its sockets when its owner revokes it", async () => {
  const owner = await server.addUser();
  const { id, token } = await owner.trpc.tokens.create.mutate({ name: "Nightly job" });
  const job = createApiClient(server.url, { authorization: `Bearer ${token}` });
  const socket = await job.socket("/");
  expect(await signedInAs(job)).toBe(owner.actor.email);
  expect((await owner.trpc.tokens.list.query())[0]).toMatchObject({ id, last_used_at: expect.any(String) });
  expect(JSON.stringify(await server.db.selectFrom("api_tokens").selectAll().execute())).not.toContain(token);

  await expect(admin.trpc.tokens.revoke.mutate({ id })).rejects.toMatchObject(refusal("not_found"));
  await owner.trpc.tokens.revoke.mutate({ id });

  expect(await signedInAs(job)).toBeUndefined();
  await expect.poll(() => socket.connected).toBe(false);
  socket.close();
});

test("a wrong password is in the audit log under its account, and an unknown address is not", async () => {
  const { actor } = await server.addUser();
  const failures = () =>
    server.db.selectFrom("audit_log").select("actor_id").where("action", "=", "sign_in.failed").execute();
  const before = await failures();
  for (const email of [actor.email, "unknown@example.com"]) {
    const attempt = server.anonymous.trpc.accounts.signIn.mutate({ email, password: "not the password" });
    await expect(attempt).rejects.toMatchObject(refusal("unauthorized"));
  }
  expect(await failures()).toEqual([...before, { actor_id: actor.id }]);
});
