import { describe, expect, test } from "vitest";
import { agent, post, review } from "../../../kernel/testing/stages.ts";
import { LIST_MAIL, SEND_MAIL, startConnectRig } from "../testing/connect-rig.ts";
import { acceptedVersion } from "./accepted-version.ts";

const { server, model, google, outside, person } = await startConnectRig();
const owner = await person(["mail_read", "mail_send"]);
const member = await person(["mail_read", "mail_send"]);
type Person = typeof owner;
await (await server.addUser("Admin", "admin")).rest("PUT", "/api/variables", { crm: "https://example.com" });

async function teamApp(stages: Record<string, unknown>[], editors: Person[] = []): Promise<string> {
  const id = await owner.save(stages);
  await owner.user.trpc.apps.setAccess.mutate({
    id,
    visibility: "team",
    editors: editors.map(({ user }) => user.actor.email),
  });
  return id;
}

async function asked({ user }: Person, app_id: string, draft = false) {
  return (await user.trpc.consents.readiness.query({ app_id, draft })).consent;
}

async function allow(who: Person, app_id: string, draft = false): Promise<void> {
  const fingerprint = (await asked(who, app_id, draft))?.fingerprint ?? "";
  await who.user.trpc.consents.give.mutate({ app_id, draft, fingerprint });
}

const accepted = (who: Person, appId: string) =>
  acceptedVersion(server.db, server.services.skills.describe(null), who.user.actor, appId);

describe("consent", () => {
  test("comes before someone else's App uses my connects, and can be withdrawn", async () => {
    const app = await teamApp([LIST_MAIL]);
    expect((await member.run(app)).error).toMatchObject({ code: "connect_unauthorized", stage_id: null });
    expect(google.api.calls).toEqual([]);
    await allow(member, app);
    for (const runner of [owner, member]) {
      const { messages } = await runner.output(await runner.run(app), "list");
      expect(messages).toMatchObject([{ subject: `For ${runner.user.actor.email}` }]);
    }
    await member.call("DELETE", `/api/consents/${app}`);
    expect((await member.run(app)).error?.code).toBe("connect_unauthorized");
  });

  test("takes the person's runs of that App with it when withdrawn, and no others", async () => {
    const stages = [LIST_MAIL, { ...SEND_MAIL, approve_writes: true }];
    const [app, other] = [await teamApp(stages), await teamApp(stages)];
    for (const id of [app, other]) await allow(member, id);
    const [mine, elsewhere, owners] = [await member.run(app), await member.run(other), await owner.run(app)];
    expect(await member.call("GET", "/api/consents")).toMatchObject([{ unfinished_runs: 1 }, { unfinished_runs: 1 }]);
    await member.call("DELETE", `/api/consents/${app}`);
    const after = [await member.wait(mine), await member.wait(elsewhere), await owner.wait(owners)];
    expect(after.map(({ status }) => status)).toEqual(["cancelled", "running", "running"]);
  });

  const asking = { ...SEND_MAIL, approve_writes: true };
  test.each([
    ["a write", [SEND_MAIL], "Google: Send mail as you"],
    ["a host", [asking, post("post", "https://example.com/in")], "Read from and send to example.com"],
    [
      "a host that the form names",
      [asking, post("post", "https://example.com{{out}}")],
      "Read from and send to any host, chosen as it runs",
    ],
    [
      "an address in a variable",
      [asking, post("post", "{{vars.crm}}/in/{{out}}")],
      "Read from and send to the address that admins keep in the variable crm",
    ],
    [
      "a host that only starts with a variable",
      [asking, post("post", "{{vars.crm}}{{out}}")],
      "Read from and send to any host, chosen as it runs",
    ],
    [
      "an agent's reach",
      [asking, agent("think", { skills: ["http"] })],
      "Read from and send to any host, chosen as it runs",
    ],
    ["a reviewer", [asking, review("look", { reviewers: [owner.user.actor.email] })], owner.user.actor.email],
  ])("is asked again for %s", async (_, more, label) => {
    const app = await teamApp([LIST_MAIL, asking]);
    await allow(member, app);
    await owner.update(app, [LIST_MAIL, ...more]);
    expect((await asked(member, app))?.grants.filter(({ is_new }) => is_new)).toMatchObject([{ label }]);
    expect((await member.run(app)).error?.message).toContain("now wants more");
  });

  test("covers only what was shown", async () => {
    const app_id = await teamApp([LIST_MAIL]);
    const fingerprint = (await asked(member, app_id))?.fingerprint ?? "";
    await owner.update(app_id, [LIST_MAIL, SEND_MAIL]);
    await expect(member.user.trpc.consents.give.mutate({ app_id, fingerprint })).rejects.toThrow("has changed since");
  });

  test("is asked of the owner, in a test run too, once an editor adds to their App", async () => {
    const app = await teamApp([LIST_MAIL], [member]);
    expect((await owner.run(app, { is_test: true })).status).toBe("completed");
    await allow(member, app, true);
    expect([await accepted(member, app), await asked(member, app)]).toMatchObject([null, { required: false }]);
    await member.update(app, [LIST_MAIL, SEND_MAIL]);
    for (const request of [{ is_test: true }, {}])
      expect((await owner.run(app, request)).error?.message).toContain("have not yet allowed");
  });

  test("covers a child App that is handed my mail, even one that changes while the run waits", async () => {
    const child = await teamApp([]);
    const app = await member.save([LIST_MAIL, review("pause"), { id: "child", stage_type: "app", app_id: child }]);
    expect((await asked(member, app))?.grants.map(({ kind }) => kind)).toEqual(["read", "app"]);
    await allow(member, app);
    const waiting = await member.run(app);
    outside.answer([{}]);
    await owner.update(child, [post("post", outside.url)]);
    expect((await member.answer(waiting, "approved")).error).toMatchObject({
      code: "connect_unauthorized",
      stage_id: "child",
    });
    expect(outside.calls).toEqual([]);
  });

  test("holds unattended runs at the version that I saw, until I have seen what changed", async () => {
    const app = await teamApp([LIST_MAIL]);
    expect([await accepted(owner, app), await accepted(member, app)]).toEqual([1, null]);
    await allow(member, app);
    await owner.update(app, [LIST_MAIL], { description: "Only its looks have changed." });
    await owner.update(app, [{ ...LIST_MAIL, arguments: { query: "password" } }]);
    expect([await accepted(owner, app), await accepted(member, app)]).toEqual([3, 2]);
    expect(await asked(member, app)).toMatchObject({ required: false, changed: [{ from: 1, to: 3 }] });
    await allow(member, app);
    expect([await accepted(member, app), await asked(member, app)]).toEqual([3, null]);
  });

  test("never extends to a public link", async () => {
    const app_id = await owner.save([LIST_MAIL]);
    await owner.call("PUT", `/api/apps/${app_id}/access`, { visibility: "public" });
    const { token } = await server.db
      .selectFrom("public_links")
      .select("token")
      .where("app_id", "=", app_id)
      .executeTakeFirstOrThrow();
    expect((await server.anonymous.trpc.visits.form.query({ token })).closed).toContain(
      "cannot be run from its public link",
    );
    await server.anonymous.trpc.visits.start.mutate({ token, input: {} });
    const [run] = await owner.call("GET", `/api/app-executions?app_id=${app_id}`);
    expect((await owner.read(run)).error?.message).toContain("a run from a public link has no connects");
  });
});

describe("approval", () => {
  test("shows each write's exact arguments, and sends only what is approved", async () => {
    const mail = (to: string) => ({ to, subject: "Hello", body: "é".repeat(20_000) });
    const send = (to: string) => ({ calls: [{ name: "gmail_send_message", arguments: mail(to) }] });
    model.script([
      { calls: [{ name: "gmail_list_messages", arguments: {} }] },
      send("all@example.com"),
      send("one@example.com"),
      "Done.",
    ]);
    const sent = () =>
      google.api.calls.filter(({ method }) => method === "POST").map(({ body }) => /To: (\S+)/.exec(String(body))?.[1]);
    const tools = ["gmail_list_messages", "gmail_send_message"];
    const first = await owner.saveAndRun([agent("write", { connects: ["google"], tools, approve_writes: true })]);
    expect(first.gates).toMatchObject([
      { kind: "approval", call: { tool: "gmail_send_message", arguments: mail("all@example.com") } },
    ]);
    const second = await owner.answer(first, "rejected", { response: "Not to everyone." });
    expect([model.requests[2]?.last, sent()]).toEqual([expect.stringContaining("Not to everyone."), []]);
    expect((await owner.answer(second, "approved")).status).toBe("completed");
    expect(sent()).toEqual(["one@example.com"]);
  });

  test("fails a tool stage that is declined, and is not asked in a dry run", async () => {
    const app = await owner.save([{ ...SEND_MAIL, approve_writes: true }]);
    expect((await owner.run(app, { dry_run: true })).status).toBe("completed");
    expect((await owner.answer(await owner.run(app), "rejected")).error?.code).toBe("gate_rejected");
    expect(google.api.calls).toEqual([]);
  });
});
