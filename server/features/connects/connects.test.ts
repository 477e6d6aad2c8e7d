import { describe, expect, test } from "vitest";
import { statuses } from "../../kernel/testing/runner.ts";
import { agent } from "../../kernel/testing/stages.ts";
import { LIST_MAIL, startConnectRig } from "./testing/connect-rig.ts";

const { server, admin, model, google, outside, person } = await startConnectRig();

describe("authorizing", () => {
  test("asks with PKCE for only the chosen scopes, and keeps what was really granted", async () => {
    const { user } = await person();
    google.nextTokenReplies.push({ body: { scope: "https://www.googleapis.com/auth/gmail.readonly" } });
    const { connect } = await google.authorize(user, ["mail_read", "mail_send"]);
    expect(google.asked.at(-1)?.code_challenge_method).toBe("S256");
    expect(google.asked.at(-1)?.scope?.replaceAll("https://www.googleapis.com/auth/", "")).toBe(
      "userinfo.email gmail.readonly gmail.send",
    );
    expect(connect).toMatchObject({ account: user.actor.email, permissions: ["mail_read"] });
  });

  test("takes a code once, and only from the person who began", async () => {
    const [first, second] = [await person(), await person()];
    const back = await google.visit(first.user, ["mail_read"]);
    await expect(second.user.trpc.connects.finish.mutate(back)).rejects.toThrow("was not begun by you");
    await first.user.trpc.connects.finish.mutate(back);
    await expect(first.user.trpc.connects.finish.mutate(back)).rejects.toThrow("was used already");
  });

  test.each([
    [
      "slack",
      "post",
      { ok: true, authed_user: { access_token: "xoxp-own-token", scope: "chat:write" } },
      { ok: true, user: "member", team: "Example" },
      "member in Example",
    ],
    ["github", "read", "access_token=gho_own-token&scope=repo&token_type=bearer", { login: "member" }, "member"],
  ])(
    "reads %s's own kind of token reply, and its errors with status 200",
    async (id, permission, tokens, who, account) => {
      const { connects } = (await person()).user.trpc;
      const finish = async () => {
        const { url } = await connects.authorize.mutate({ id, permissions: [permission] });
        return connects.finish.mutate({ state: new URL(url).searchParams.get("state") ?? "", code: "a-code" });
      };
      outside.answer([{ body: { error: "bad_code" } }, { body: tokens }, { body: who }]);
      await expect(finish()).rejects.toThrow("gave no token: bad_code");
      expect((await finish()).connect).toMatchObject({ account, permissions: expect.arrayContaining([permission]) });
      expect(outside.calls[2]?.headers.authorization).toMatch(/^Bearer .*own-token$/);
    },
  );

  test("a pasted token is tried first", async () => {
    const { connects } = (await person()).user.trpc;
    outside.answer([{ body: { ok: false, error: "invalid_auth" } }]);
    await expect(connects.pasteKey.mutate({ id: "slack", key: "xoxb-wrong" })).rejects.toThrow(
      "Slack does not accept this token: invalid_auth",
    );
  });

  test("revoking tells the provider, and removing a member drops their tokens", async () => {
    const [first, second] = [await person(["mail_read"]), await person(["mail_read"])];
    expect(await first.call("DELETE", "/api/connects/google")).toEqual({ revoked_at_provider: true });
    expect(google.revocations).toBe(1);
    await admin.trpc.team.remove.mutate({ id: second.user.actor.id });
    const ids = [first, second].map(({ user }) => user.actor.id);
    expect(await server.db.selectFrom("person_secrets").selectAll().where("user_id", "in", ids).execute()).toEqual([]);
  });
});

describe("a run", () => {
  test.each([
    ["a connect", undefined, ["google"], "needs your Google account"],
    ["a category", undefined, [{ type: "category", id: "email" }], "needs your Google account"],
    [
      "a permission",
      ["calendar_read"],
      [{ type: "category", id: "email" }],
      "lacks “Read your mail and its attachments”",
    ],
    ["a provider", undefined, ["notion"], "“notion”, which this server does not have"],
  ])("that lacks %s fails before any stage starts", async (_, permissions, connects, message) => {
    const runner = await person(permissions);
    const run = await runner.saveAndRun([agent("first"), agent("second", { connects })]);
    expect(run.error).toMatchObject({ code: "connect_unauthorized", message: expect.stringContaining(message) });
    expect(statuses(run)).toEqual({ first: "pending", second: "pending" });
  });

  test("is checked for its child Apps too, and can be retried once authorized", async () => {
    const runner = await person();
    const failed = await runner.saveAndRun([
      { id: "child", stage_type: "app", app_id: await runner.save([LIST_MAIL]) },
    ]);
    expect([failed.error?.code, statuses(failed)]).toEqual(["connect_unauthorized", { child: "pending" }]);
    await google.authorize(runner.user);
    expect((await runner.rerun(failed)).status).toBe("completed");
  });

  test("offers an agent an optional connect's tools only when it is there, and never through `skills`", async () => {
    const runner = await person();
    const app = await runner.save([
      agent("note", { connects: [{ type: "category", id: "calendar", is_required: false }] }),
    ]);
    model.script(["Done."]);
    await runner.run(app);
    await google.authorize(runner.user, ["calendar_read", "mail_read"]);
    await runner.run(app);
    await runner.saveAndRun([agent("note", { skills: ["connect:google:mail_read"] })]);
    expect(model.requests.map(({ tools }) => tools.filter((name) => /^(calendar|gmail)/.test(name)))).toEqual([
      [],
      ["calendar_list_events"],
      [],
    ]);
  });

  test("records each use in the audit log", async () => {
    const runner = await person(["mail_read"]);
    const run = await runner.saveAndRun([LIST_MAIL]);
    const uses = server.db.selectFrom("audit_log").select(["actor_id", "detail"]).where("action", "=", "connect.used");
    expect(await uses.where("app_id", "=", run.app_id).execute()).toEqual([
      { actor_id: runner.user.actor.id, detail: { provider: "google", tool: "gmail_list_messages", run: run.id } },
    ]);
  });
});
