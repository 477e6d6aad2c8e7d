import { randomUUID } from "node:crypto";
import { OAuth2Server } from "oauth2-mock-server";
import type { TestUser } from "../../../entry/http/testing/test-user.ts";
import { type ApiAnswer, type ApiCall, startApiStandIn } from "./api-stand-in.ts";
import type { GmailStandIn } from "./gmail-stand-in.ts";

type Fields = Record<string, unknown>;

interface Grant {
  account: string;
  scope: string;
  revoked?: boolean;
}

/**
 * Google on loopback: oauth2-mock-server, which checks PKCE, and a Gmail in which each account has one message,
 * unless it is given a mailbox. It rotates refresh tokens, and revokes the whole grant when one is used twice.
 */
export async function startGoogleStandIn() {
  const oauth = new OAuth2Server();
  await oauth.issuer.keys.generate("ES256");
  await oauth.start(0, "127.0.0.1");
  const issuer = `http://127.0.0.1:${oauth.address().port}`;
  const api = await startApiStandIn();
  const grants = new Map<string, Grant>();
  const spent = new Set<string>();
  const grantOf = (authorization = "") => grants.get(authorization.replace("Bearer ", ""));

  function issue(kind: string, grant: Grant): string {
    const token = `${kind}/${randomUUID()}`;
    grants.set(token, grant);
    google.issued.push(token);
    return token;
  }

  oauth.service.on("beforeAuthorizeRedirect", ({ url }, { query }) => {
    google.asked.push(query);
    grants.set(url.searchParams.get("code"), { account: google.signedIn, scope: query.scope });
  });
  oauth.service.on("beforeResponse", (reply, { body }) => {
    const given = body.refresh_token ?? body.code;
    const grant = grants.get(given);
    if (body.refresh_token) google.refreshes.push(given);
    const quirk = google.nextTokenReplies.shift() ?? {};
    if (quirk.status) return Object.assign(reply, { statusCode: quirk.status, body: quirk.body ?? {} });
    if (grant && spent.has(given)) grant.revoked = true;
    if (!grant || grant.revoked || body.client_secret !== google.setup.client_secret) {
      return Object.assign(reply, { statusCode: 400, body: { error: "invalid_grant" } });
    }
    const tokens = { access_token: issue("access", grant), refresh_token: issue("refresh", grant) };
    reply.body = { token_type: "Bearer", expires_in: 3600, scope: grant.scope, ...tokens, ...quirk.body };
    if (reply.body.refresh_token) spent.add(given);
  });
  oauth.service.on("beforeUserinfo", (reply, { headers }) => {
    reply.body = { email: grantOf(headers.authorization)?.account };
  });
  oauth.service.on("beforeRevoke", () => google.revocations++);

  function gmail(call: ApiCall): ApiAnswer {
    const { method, path, headers } = call;
    const grant = grantOf(headers.authorization);
    if (!grant || grant.revoked) return { status: 401, body: { error: { message: "Invalid Credentials" } } };
    const mailbox = google.mailboxes.get(grant.account);
    if (mailbox) return mailbox.answer(call);
    if (method === "POST") return { body: { id: "sent", threadId: "thread" } };
    if (path.endsWith("/messages")) return { body: { messages: [{ id: "m1" }] } };
    const subject = `For ${grant.account}`;
    const raw = Buffer.from(`Subject: ${subject}\r\n\r\nOnly ${grant.account} can read this.`).toString("base64url");
    const payload = { headers: [{ name: "Subject", value: subject }] };
    return { body: { id: "m1", threadId: "t1", internalDate: "1800000000000", payload, raw } };
  }
  api.answer(gmail);

  const google = {
    api,
    gmail,
    mailboxes: new Map<string, GmailStandIn>(),
    /** Whom the provider takes the next person for. */
    signedIn: "",
    asked: [] as Record<string, string>[],
    issued: [] as string[],
    refreshes: [] as string[],
    revocations: 0,
    /** With a status it is the whole reply. Without, it is laid over a good one. */
    nextTokenReplies: [] as { status?: number; body?: Fields }[],
    setup: {
      id: "google",
      client_id: "stagecraft",
      client_secret: "a-client-secret",
      endpoints: {
        ...Object.fromEntries(["authorize", "token", "revoke", "userinfo"].map((name) => [name, `${issuer}/${name}`])),
        ...Object.fromEntries(["gmail", "sheets", "calendar"].map((name) => [name, api.url])),
      },
    },
    /** Goes to the provider as a browser would, and returns what it sends back. */
    async visit(user: TestUser, permissions: string[]) {
      google.signedIn = user.actor.email;
      const { url } = await user.trpc.connects.authorize.mutate({ id: "google", permissions });
      const { searchParams } = new URL((await fetch(url, { redirect: "manual" })).headers.get("location") ?? "");
      return { code: searchParams.get("code") ?? "", state: searchParams.get("state") ?? "" };
    },
    async authorize(user: TestUser, permissions = ["mail_read"]) {
      return user.trpc.connects.finish.mutate(await google.visit(user, permissions));
    },
    async close() {
      api.close();
      await oauth.stop();
    },
  };
  return google;
}
