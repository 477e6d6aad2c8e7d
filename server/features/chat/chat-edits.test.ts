import { sql } from "kysely";
import { describe, expect, onTestFinished, test } from "vitest";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import type { Reply } from "../../../e2e/scripted-model/reply.ts";
import { MIGRATIONS } from "../../../migrations/index.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { newUid } from "../../../shared/app/ids.ts";
import { patchBetween } from "../../../shared/change/patch-between.ts";
import type { Chat } from "../../../shared/chat/chat.ts";
import { DEATH_LIMIT } from "../../../shared/run/decide.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { agent, failing, numbers, script } from "../../kernel/testing/stages.ts";
import { pruneBlobs } from "../../platform/blobs/blobs.ts";
import { pruneRunBatch } from "../retention/index.ts";
import { EXAMPLE_APP } from "./builder/instructions.ts";

const { runner, user, model, server } = await startRig();
const { chats, drafts } = user.trpc;

const call = (name: string, args: object) => ({ name, arguments: args });
const calling = (name: string, args: object) => ({ calls: [call(name, args)] });
const REFUSAL = { status: 400, error: { message: "The model is out of order." } };
const open = (about = {}): Promise<Chat> => runner.call("POST", "/api/chats", about);
const proposalPath = (chat: Chat) => `/api/chats/${chat.id}/proposals/${chat.proposals.at(-1)?.id}`;
const revisionsOf = (id: string) => user.trpc.runs.revisions.query({ id });
const download = (id: string | undefined, token = user.token) =>
  fetch(`${server.url}/api/artifacts/${id}/download`, { headers: { authorization: `Bearer ${token}` } });

function say(chat: Chat, replies: Reply[], text = "Go on."): Promise<Chat> {
  model.script(replies);
  return runner.call("POST", `/api/chats/${chat.id}/messages?wait=30`, { text });
}

describe("debugging a run of the draft", () => {
  const BROKEN = failing("add").script_code;
  const MENDED = script("add", "'mended'").script_code;
  const mend = [calling("update_stage", { id: "add", changes: { script_code: MENDED } }), "It threw."];
  const readDraft = async (app_id: string): Promise<AppDefinition> => (await drafts.get.query({ app_id })).definition;

  async function editStage(app_id: string, id: string, keys: object): Promise<void> {
    const before = await readDraft(app_id);
    const stages = before.stages.map((stage) => (stage.id === id ? { ...stage, ...keys } : stage));
    const edits = [{ id: newUid(), patch: patchBetween(before, { ...before, stages }) }];
    await drafts.patch.mutate({ app_id, revision: null, edits });
  }

  async function brokenDraft(): Promise<string> {
    const app_id = await runner.save([numbers("load", 2), script("add", "'as saved'"), script("last", "1")], {
      examples: [{ id: "plain", name: "Plain", input: {}, checks: [] }],
    });
    await editStage(app_id, "add", { script_code: BROKEN });
    return app_id;
  }

  async function failedCheck(id: string): Promise<string> {
    const checked = await runner.call("POST", `/api/apps/${id}/checks/run?wait=30`, { version: "draft" });
    return checked.results[0].execution_id;
  }

  test.each<[string, (app_id: string) => Promise<string>]>([
    ["Try it", async (id) => (await runner.run(id, { is_test: true })).id],
    ["Test stage", async (id) => (await runner.run(id, { is_test: true, only_stage: "add" })).id],
    ["a check", failedCheck],
  ])("after %s, the fix goes to the draft beside later edits, and no version is saved", async (_, fail) => {
    const app_id = await brokenDraft();
    const execution_id = await fail(app_id);
    const chat = await say(await open({ execution_id }), mend);
    expect(model.requests[0]?.prompt).toContain(JSON.stringify(BROKEN));
    expect(model.requests[0]?.prompt).not.toMatch(/as saved|as_run/);

    await editStage(app_id, "last", { name: "A teammate's" });
    const approved: Chat = await runner.call("POST", proposalPath(chat), { action: "approved" });
    expect(approved.proposals).toMatchObject([{ to_draft: true, status: "approved", saved_version: null }]);
    expect(await readDraft(app_id)).toMatchObject({
      stages: [{}, { script_code: MENDED }, { name: "A teammate's" }],
      examples: [{ name: "Plain" }],
    });
    expect((await runner.call("GET", `/api/apps/${app_id}`)).version).toBe(1);
    const again = await runner.run(app_id, { prior_execution_id: execution_id, start_from_stage: "add" });
    expect([again.status, await runner.output(again, "add")]).toEqual(["completed", "mended"]);
  });

  test("the model is also given what ran, when the draft has changed since", async () => {
    const app_id = await brokenDraft();
    const run = await runner.run(app_id, { is_test: true });
    await editStage(app_id, "add", { script_code: script("add", "'edited since'").script_code });
    await say(await open({ execution_id: run.id }), ["It is mended already."]);
    expect(model.requests[0]?.prompt).toMatch(/id="app".*edited since.*id="as_run".*broken on purpose.*id="run"/s);
  });

  test("an unfinished stage elsewhere does not stand in the way, and a new error does", async () => {
    const app_id = await brokenDraft();
    await editStage(app_id, "last", { script_code: "" });
    const run = await runner.run(app_id, { is_test: true, only_stage: "add" });
    const breaking = calling("update_stage", { id: "add", changes: { script_code: "" } });
    const chat = await say(await open({ execution_id: run.id }), [breaking, ...mend]);
    expect(model.requests[2]?.toolResults).toEqual([expect.stringMatching(/Mend these.*\n- stages\[1\].*$/), "Done."]);
    await runner.call("POST", proposalPath(chat), { action: "approved" });
    expect((await readDraft(app_id)).stages).toMatchObject([{}, { script_code: MENDED }, { script_code: "" }]);
  });

  test("a clash is settled only as it was reviewed, however much is typed elsewhere", async () => {
    const app_id = await brokenDraft();
    const chat = await say(await open({ execution_id: (await runner.run(app_id, { is_test: true })).id }), mend);
    const settle = async ({ clashes, onto_draft }: { clashes: { path: string }[]; onto_draft: string }) => {
      const resolutions = Object.fromEntries(clashes.map(({ path }) => [path, "theirs"]));
      return (await user.rest("POST", proposalPath(chat), { action: "approved", resolutions, onto_draft })).status;
    };
    await editStage(app_id, "add", { script_code: script("add", "'one'").script_code });
    expect((await user.rest("POST", proposalPath(chat), { action: "approved" })).status).toBe(409);
    const first = await runner.call("GET", proposalPath(chat));
    await editStage(app_id, "add", { script_code: script("add", "'two'").script_code });
    expect(await settle(first)).toBe(409);
    const second = await runner.call("GET", proposalPath(chat));
    await editStage(app_id, "last", { name: "Typed meanwhile" });
    expect(await settle(second)).toBe(200);
    expect((await readDraft(app_id)).stages).toMatchObject([{}, { script_code: MENDED }, { name: "Typed meanwhile" }]);
  });

  test("a fix that an earlier release left open for a version is migrated to the draft", async () => {
    const app_id = await brokenDraft();
    const chat = await say(await open({ execution_id: (await runner.run(app_id, { is_test: true })).id }), mend);
    const trx = await server.db.startTransaction().execute();
    onTestFinished(() => trx.rollback().execute());
    await sql`drop table chat_loose_edits; alter table chat_proposals drop column base_draft`.execute(trx);
    await trx.updateTable("chat_proposals").set({ base_version: 1 }).where("chat_id", "=", chat.id).execute();
    await MIGRATIONS["032-chat-edits"]?.up(trx);
    expect(await trx.selectFrom("chat_proposals").selectAll().where("chat_id", "=", chat.id).execute()).toMatchObject([
      { base_version: null, base_draft: { stages: [{}, { script_code: expect.stringContaining("as saved") }, {}] } },
    ]);
  });

  test("a run of a version is mended by a new version, whatever the draft holds", async () => {
    const app_id = await runner.save([failing("add")]);
    await editStage(app_id, "add", { name: "Unsaved" });
    const chat = await say(await open({ execution_id: (await runner.run(app_id)).id }), mend);
    const approved: Chat = await runner.call("POST", proposalPath(chat), { action: "approved" });
    expect(approved.proposals).toMatchObject([{ to_draft: false, saved_version: 2 }]);
    expect((await readDraft(app_id)).stages).toMatchObject([{ name: "Unsaved", script_code: MENDED }]);
  });
});

describe("edits of a reply that ends early", () => {
  const valid = calling("add_stage", { stage: agent("polish") });
  const invalid = calling("remove_field", { id: "tone" });
  const aboutApp = async () => open({ app_id: (await runner.call("POST", "/api/apps", EXAMPLE_APP)).id });

  async function held(chat: Chat, edit: Reply): Promise<void> {
    const hold = new Hold();
    model.script([edit, { text: [hold] }]);
    await chats.send.mutate({ id: chat.id, text: "Go on." });
    await hold.reached;
  }

  const ENDINGS: [string, (chat: Chat, edit: Reply) => Promise<Chat>][] = [
    ["the model fails", (chat, edit) => say(chat, [edit, REFUSAL])],
    [
      "it is stopped",
      async (chat, edit) => {
        await held(chat, edit);
        return chats.stop.mutate({ id: chat.id });
      },
    ],
    ["a call fails too often", (chat, edit) => say(chat, [edit, calling("no_such_tool", {})])],
    [
      "its workers keep dying",
      async (chat, edit) => {
        await held(chat, edit);
        const lease = server.db.updateTable("leases").where("id", "=", chat.id);
        await lease.set({ deaths: DEATH_LIMIT - 1, worker_id: "a worker that died" }).execute();
        return chats.get.query({ id: chat.id, wait: 30 });
      },
    ],
  ];

  test.each(ENDINGS)("are kept as a proposal when %s, and the model is told so", async (_, end) => {
    const ended = await end(await aboutApp(), valid);
    expect(ended.proposals).toMatchObject([{ status: "pending", summary: expect.stringContaining("Polish") }]);
    expect(ended.messages.slice(-3)).toMatchObject([{ role: "proposal" }, { edits: "kept" }, { role: "notice" }]);
    const again = await say(ended, ["It is proposed."]);
    expect(model.requests[0]?.last).toContain('"id":"polish"');
    expect(JSON.stringify(model.requests[0]?.body)).toContain("must not be made a second time");
    expect(again.proposals).toEqual(ended.proposals);
  });

  test.each(ENDINGS)("are undone when they are not valid and %s, and the model is told so", async (_, end) => {
    const ended = await end(await aboutApp(), invalid);
    const edit = ended.messages.find(({ role }) => role === "tool");
    expect([ended.proposals, ended.messages.at(-2)]).toMatchObject([[], { edits: "undone", undone: [edit?.seq] }]);
    await say(ended, ["I see."]);
    expect(model.requests[0]?.toolResults[0]).toMatch(/^Undone/);
    expect(model.requests[0]?.last).toContain('"id":"tone"');
  });

  test("are undone only as far back as the last proposal", async () => {
    const ended = await say(await aboutApp(), [valid, calling("save_app", { definition: {} }), invalid, REFUSAL]);
    const last = ended.messages.findLast(({ role }) => role === "tool");
    expect([ended.proposals, ended.messages.at(-2)]).toMatchObject([[{ status: "pending" }], { undone: [last?.seq] }]);
  });

  test("the model is told that a proposal was rejected", async () => {
    const chat = await say(await aboutApp(), [valid, "Proposed."]);
    expect(chat.messages.filter(({ role }) => role === "notice")).toEqual([]);
    await say(await runner.call("POST", proposalPath(chat), { action: "rejected" }), ["I see."]);
    expect(JSON.stringify(model.requests[0]?.body)).toContain("rejected. None of those edits is in effect.");
  });

  test.each(ENDINGS)("are kept as a revision when %s, or undone if they do not fit", async (_, end) => {
    const run = await runner.saveAndRun([numbers("load", 2)]);
    const kept = await end(
      await open({ artifact_id: run.artifacts[0]?.id }),
      calling("replace_text", { old: "2", new: "20" }),
    );
    expect(kept.messages.slice(-3)).toMatchObject([{ role: "revision" }, { edits: "kept" }, { role: "notice" }]);
    const undone = await end(kept, calling("replace_text", { old: "20", new: "many" }));
    expect(model.requests[0]?.last).toContain("n\n1\n20");
    expect(undone.messages.at(-2)).toMatchObject({ edits: "undone", undone: [expect.any(Number)] });
    const revisions = await revisionsOf(run.id);
    expect([revisions.length, await (await download(revisions[0]?.id)).text()]).toEqual([
      1,
      expect.stringContaining("20"),
    ]);
  });
});

describe("an edited result", () => {
  test("has every edit of a reply, and a quotation after them replaces nothing", async () => {
    const run = await runner.saveAndRun([numbers("load", 2)]);
    const calls = [call("write_artifact", { content: "n\n7\n8" }), call("replace_text", { old: "8", new: "9" })];
    await say(await open({ artifact_id: run.artifacts[0]?.id }), [{ calls }, "```\nn\n9\n```"]);
    expect(await (await download((await revisionsOf(run.id)).at(-1)?.id)).text()).toMatch(/^n\s+7\s+9\s*$/);
  });

  test("outlasts its chat, is open to its runner alone, and goes with its run", async () => {
    const run = await runner.run(await runner.save([numbers("load", 2)]), { is_test: true });
    const edit = (old: string, text: string) => [calling("replace_text", { old, new: text }), "Done."];
    const chat = await say(await open({ artifact_id: run.artifacts[0]?.id }), edit("2", "404404"));
    const artifact_id = (await revisionsOf(run.id))[0]?.id;
    expect((await chats.list.query({ artifact_id })).items).toMatchObject([{ id: chat.id }]);

    await chats.remove.mutate({ id: chat.id });
    await sql`update blobs set put_at = now() - interval '2 days'`.execute(server.db);
    await pruneBlobs(server.db);
    await say(await open({ artifact_id }), edit("1", "5"));
    const latest = (await revisionsOf(run.id))[1]?.id;
    expect(await (await download(latest)).text()).toMatch(/5\s+404404/);
    expect((await download(latest, (await server.addUser("Other", "admin")).token)).status).toBe(404);

    await sql`update runs set ended_at = now() - interval '31 days' where id = ${run.id}`.execute(server.db);
    await pruneRunBatch(server.services);
    expect((await download(latest)).status).toBe(404);
  });
});

describe("JSON in plain chat", () => {
  test.each([
    ["a CI pipeline", '{"name": "CI", "stages": [{"name": "build", "script": "npm ci"}]}'],
    ["a fenced recipe", 'Here:\n```json\n{"name": "Bread", "stages": ["knead", "bake"]}\n```'],
    ["a plan with goals", '{"name": "Launch", "stages": [{"id": "beta", "goal": "Find ten users for the beta."}]}'],
    ["JSON with a comment", '{"name": "CI", // the build\n"stages": []}'],
  ])("%s is an answer, for one call", async (_, text) => {
    const chat = await say(await open(), [text], "Write it as JSON.");
    expect(chat).toMatchObject({ kind: "plain", app_id: null, messages: [{ role: "user" }, { text }] });
    expect(model.requests.map(({ last }) => last)).toEqual(["Write it as JSON."]);
  });

  test("an App is still saved, and once the builder has started a faulty one is sent back", async () => {
    expect((await say(await open(), [JSON.stringify(EXAMPLE_APP)])).app_id).toMatch(/^app_/);
    const replies = [calling("start_builder", {}), '{"name": "Notes", "stages": []}', JSON.stringify(EXAMPLE_APP)];
    expect((await say(await open(), replies)).app_id).toMatch(/^app_/);
  });
});
