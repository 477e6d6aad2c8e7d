import { afterAll, expect, test } from "vitest";
import { createApiClient } from "../../../entry/http/testing/api-client.ts";
import { startTestServer } from "../../../entry/http/testing/test-server.ts";
import { startIdentityProvider } from "../testing/identity-provider.ts";

const server = await startTestServer({}, { worker: false });
const provider = await startIdentityProvider();
afterAll(() => Promise.all([server.close(), provider.close()]));
const admin = await server.addUser("Admin", "admin");
await admin.trpc.oidc.save.mutate({ ...provider.settings, domains: ["@Staff.example.com"] });

const person = (email: string) => ({ sub: email, email, email_verified: true, name: "Newcomer" });
const cookiesOf = ({ headers }: { headers: Headers }) =>
  headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");

function follow(url: string | null, cookie = "") {
  return fetch(new URL(url ?? "", server.url), { redirect: "manual", headers: { cookie } });
}

/** Goes round as a browser does. */
async function signIn(claims, { query = {}, session = "", userinfo = {}, keepsCookie = true } = {}) {
  provider.vouchFor(claims, userinfo);
  const start = await follow(`/api/oidc/start?${new URLSearchParams(query)}`);
  const approval = await follow(start.headers.get("location"));
  const end = await follow(approval.headers.get("location"), keepsCookie ? `${cookiesOf(start)}; ${session}` : "");
  const landing = new URL(end.headers.get("location") ?? "", server.url);
  const { actor } = await createApiClient(server.url, { cookie: cookiesOf(end) }).trpc.accounts.session.query();
  return { actor, landing: landing.href, failure: landing.searchParams.get("failure") };
}

async function invite(input = {}) {
  return new URL((await admin.trpc.invitations.create.mutate(input)).link).searchParams.get("token") ?? "";
}

test("someone at an allowed domain joins, lands where they were going, and is known after a change of address", async () => {
  const first = await signIn(person("one@staff.example.com"), { query: { next: "/runs?status=failed" } });
  expect(first).toMatchObject({
    actor: { name: "Newcomer", role: "member" },
    landing: `${server.url}/runs?status=failed`,
  });
  const again = await signIn({ ...person("one@staff.example.com"), email: "moved@example.com" });
  expect(again.actor).toEqual(first.actor);
});

test.each(["//example.com", "/\\example.com", "/\t/example.com", "https://example.com"])(
  "a sign-in never ends at %j",
  async (next) => {
    expect((await signIn(person("two@staff.example.com"), { query: { next } })).landing).toBe(`${server.url}/`);
  },
);

test.each([
  ["as text", { email_verified: "true" }, {}],
  ["by Entra's claim", { email_verified: undefined, xms_edov: true }, {}],
  ["at the userinfo endpoint", { email_verified: undefined }, { email_verified: true }],
])("an address verified %s signs in to the account that has it", async (_how, claims, userinfo) => {
  const { actor } = await server.addUser();
  const { email } = actor;
  expect((await signIn({ ...person(email), ...claims }, { userinfo: { email, ...userinfo } })).actor).toEqual(actor);
});

test.each([
  ["another domain", { email: "x@example.com" }, "stranger"],
  ["a domain that only ends alike", { email: "x@notstaff.example.com" }, "stranger"],
  ["an unverified address", { email: admin.actor.email, email_verified: false }, "unverified"],
  ["another client's token", { aud: "other" }, "bad_reply"],
  ["another issuer's token", { iss: `${provider.settings.issuer}/other` }, "bad_reply"],
  ["another sign-in's token", { nonce: "other" }, "bad_reply"],
  ["an expired token", { exp: 1 }, "bad_reply"],
])("%s is refused", async (_what, claims, failure) => {
  expect(await signIn({ ...person("x@staff.example.com"), ...claims })).toMatchObject({ actor: null, failure });
});

test("a sign-in that was declined, or ends in another browser, says so", async () => {
  const claims = person("x@staff.example.com");
  expect(await signIn(claims, { keepsCookie: false })).toMatchObject({ actor: null, failure: "stale" });
  provider.service.once("beforeAuthorizeRedirect", ({ url }) => url.searchParams.set("error", "access_denied"));
  expect(await signIn(claims)).toMatchObject({ actor: null, failure: "declined" });
});

test("an address that passes to another person does not bring the account with it", async () => {
  await signIn(person("post@staff.example.com"));
  expect(await signIn({ ...person("post@staff.example.com"), sub: "next" })).toMatchObject({
    actor: null,
    failure: "taken",
  });
});

test("an invitation gives its role, once", async () => {
  const query = { invitation: await invite({ role: "admin" }) };
  expect((await signIn(person("guest@example.com"), { query })).actor?.role).toBe("admin");
  expect((await signIn(person("second@example.com"), { query })).failure).toBe("bad_invitation");
});

test("an address that its holder only typed is connected once they have shown both ways in", async () => {
  const newcomer = { token: await invite(), name: "Typist", email: "typed@example.com", password: "a password" };
  const session = cookiesOf(await server.anonymous.rest("POST", "/trpc/invitations.accept", newcomer));
  expect(await signIn(person(newcomer.email))).toMatchObject({ actor: null, failure: "needs_password" });
  expect((await signIn(person(newcomer.email), { session })).actor?.name).toBe("Typist");
  expect((await signIn(person(newcomer.email))).actor?.name).toBe("Typist");
});

test("someone who was removed cannot come back by their domain, only by a new invitation", async () => {
  const claims = person("left@staff.example.com");
  const id = (await signIn(claims)).actor?.id ?? "";
  const invitation = await invite({ uses: 5 });
  await admin.trpc.team.remove.mutate({ id });
  expect(await signIn(claims, { query: { invitation } })).toMatchObject({ actor: null, failure: "removed" });
  expect(await signIn(claims)).toMatchObject({ actor: null, failure: "removed" });
  await invite({ email: claims.email });
  const { actor } = await signIn(claims);
  expect(actor?.email).toBe(claims.email);
  expect(actor?.id).not.toBe(id);
});

test("the secret is never read back or kept for another issuer, and turning off closes the way in", async () => {
  const { oidc, team } = admin.trpc;
  const { client_secret, ...shown } = provider.settings;
  await oidc.save.mutate(shown);
  const kept = [
    await oidc.get.query(),
    await team.auditLog.query(),
    await server.db.selectFrom("oidc_provider").selectAll().execute(),
  ];
  expect(JSON.stringify(kept)).not.toContain(client_secret);
  const issuer = `${shown.issuer}/other`;
  await expect(oidc.save.mutate({ ...shown, issuer })).rejects.toThrow("Enter the client secret.");
  await expect(oidc.save.mutate({ ...provider.settings, issuer })).rejects.toThrow(
    "No OpenID Connect provider answers",
  );

  await oidc.remove.mutate();
  expect((await follow("/api/oidc/start")).headers.get("location")).toBe("/sign-in?failure=not_set_up");
});
