import { readdir, readFile } from "node:fs/promises";
import { gunzipSync } from "node:zlib";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, inject, test, vi } from "vitest";
import { createApiClient } from "../../server/entry/http/testing/api-client.ts";
import { startTestServer } from "../../server/entry/http/testing/test-server.ts";
import { Runner } from "../../server/kernel/testing/runner.ts";
import { cloneDatabase } from "../../server/platform/db/testing/test-postgres.ts";
import type { Chat } from "../../shared/chat/chat.ts";
import { hasEnded, type Run } from "../../shared/run/run.ts";
import { startScriptedModel } from "../scripted-model/scripted-model.ts";
import { startLoopbackService } from "../support/loopback-service.ts";
import { runStagecraft } from "../support/stagecraft-process.ts";
import { caseOf, factsSchema, replyTo, SECRET, SERVICE_PORT, UNFINISHED, unfinishedFiles } from "./unfinished.ts";

const BEFORE = "before the upgrade";

/** Each fills an empty database from a sample. */
const WAYS: Record<string, (commit: string, DATABASE_URL: string) => Promise<void>> = {
  async "upgraded in place"(commit, DATABASE_URL) {
    const client = new pg.Client(DATABASE_URL);
    await client.connect();
    await client.query(gunzipSync(await readFile(unfinishedFiles(commit).dump)).toString()).finally(() => client.end());
  },
  async "moved by its last backup"(commit, DATABASE_URL) {
    const args = ["restore", unfinishedFiles(commit).backup, "--final"];
    expect(await runStagecraft(args, { DATABASE_URL, STAGECRAFT_SECRET: SECRET })).toMatchObject({ code: 0 });
  },
};

// The port is fixed, so a second run of the tests on this machine waits for the first.
const service = await vi.waitFor(() => startLoopbackService(SERVICE_PORT), { timeout: 120_000, interval: 250 });
service.route(() => ({ body: { answered: "afterwards" } }));
const model = await startScriptedModel();
afterAll(() => Promise.all([service.close(), model.close()]));

const callsOf = <Call extends { path: string }>(calls: Call[], name: string): Call[] =>
  calls.filter(({ path }) => path.startsWith(`/0/${name}/`));

/** What a case has sent since the upgrade: the name of each call, or the row that it carried. */
const sent = (name: string) =>
  callsOf(service.received, name).map(({ path, body }) => (body.startsWith("row") ? body : path.split("/").at(-1)));

const asked = (name: string) => model.requests.filter((request) => caseOf(request) === name);
/** A turn that has no stored reply may be asked for twice, like any model call. One that has must not be asked for at all. */
const turns = (name: string) => [...new Set(asked(name).map(({ turn }) => turn))];
const pending = (run: Run) => run.gates.filter(({ status }) => status === "pending");

const samples = (await readdir(UNFINISHED)).flatMap((commit) =>
  Object.entries(WAYS).map(([way, fill]) => ({ title: `${commit}, ${way}`, commit, fill })),
);

describe.each(samples)("unfinished work of $title", async ({ commit, fill }) => {
  const facts = factsSchema.parse(JSON.parse(await readFile(unfinishedFiles(commit).facts, "utf8")));
  let owner: Runner;

  beforeAll(async () => {
    const DATABASE_URL = await cloneDatabase(inject("postgresUrl"), "template0");
    await fill(commit, DATABASE_URL);
    service.received.length = 0;
    model.script(replyTo);
    const server = await startTestServer({
      DATABASE_URL,
      STAGECRAFT_SECRET: SECRET,
      STAGECRAFT_ALLOW_HOSTS: service.host,
      STAGECRAFT_RATE_LIMIT: "0",
      OPENAI_BASE_URL: model.url,
      OPENAI_MODEL: "scripted",
    });
    owner = new Runner(createApiClient(server.url, { authorization: `Bearer ${facts.token}` }));
    return server.close;
  });

  /** Once it has ended or waits for a person. */
  const runOf = (name: string): Promise<Run> => owner.call("GET", `/api/app-executions/${facts.runs[name]}?wait=50`);
  const chatOf = (name: string): Promise<Chat> => owner.call("GET", `/api/chats/${facts.chats[name]}?wait=50`);

  async function completed(name: string): Promise<Run> {
    const run = await vi.waitUntil(() => runOf(name).then((read) => hasEnded(read.status) && read), 50_000);
    expect([run.status, run.error]).toEqual(["completed", null]);
    return run;
  }

  /** Answers the one gate that the run waits at, which must be of this kind. */
  async function answer(name: string, kind: string, action: string, keys = {}): Promise<void> {
    const run = await runOf(name);
    expect(pending(run)).toMatchObject([{ kind }]);
    await owner.answer(run, action, keys);
  }

  const textOf = async (run: Run, stage: string) => JSON.stringify(await owner.output(run, stage));

  test("a review goes on, with what the stages before it had made", async () => {
    await answer("review", "review", "approved");
    expect(await textOf(await completed("review"), "last")).toContain(BEFORE);
    expect(sent("review")).toEqual(["second"]);
  });

  test("a review that was answered while no worker ran goes on by itself", async () => {
    await completed("answered");
    expect(sent("answered")).toEqual(["second"]);
  });

  test("reviews under for_each keep the answers that they have, and ask only for the rest", async () => {
    const run = await runOf("reviews");
    expect(pending(run).map(({ item }) => item)).toEqual([1, 3]);
    for (const { id } of pending(run)) {
      await owner.call("POST", `/api/app-executions/${run.id}/gates/${id}`, { action: "approved" });
    }
    expect((await completed("reviews")).gates).toHaveLength(4);
    expect(sent("reviews")).toEqual(["row 100", "row 2", "row 102", "row 4"]);
  });

  test("an agent's write that waits for approval is sent once it has it, and its earlier one is not", async () => {
    expect(sent("approval")).toEqual([]);
    await answer("approval", "approval", "approved");
    await completed("approval");
    expect([sent("approval"), turns("approval")]).toEqual([["second"], [2]]);
  });

  test("an agent's question takes its answer into the same conversation", async () => {
    await answer("question", "question", "approved", { response: "Lyon" });
    await completed("question");
    expect([sent("question"), turns("question")]).toEqual([["second"], [2, 3]]);
    expect(asked("question")[0]?.toolResults).toEqual([expect.stringContaining(BEFORE), "Lyon"]);
  });

  test("an unknown outcome that a person says has happened is not sent", async () => {
    await answer("unknown-done", "unknown_outcome", "done");
    await completed("unknown-done");
    expect(sent("unknown-done")).toEqual(["second"]);
  });

  test("an unknown outcome that a person asks to retry is sent under the key that it had", async () => {
    expect(sent("unknown-retry")).toEqual([]);
    await answer("unknown-retry", "unknown_outcome", "retry");
    await completed("unknown-retry");
    expect(sent("unknown-retry")).toEqual(["dropped", "second"]);
    const [first] = callsOf(facts.received, "unknown-retry");
    expect(first?.key).toEqual(expect.any(String));
    expect(callsOf(service.received, "unknown-retry")[0]).toEqual(first);
  });

  test("a parent that waits for its child's review goes on with that child", async () => {
    await answer("parent", "review", "approved");
    expect(await textOf(await completed("parent"), "child")).toContain(BEFORE);
    expect(sent("parent")).toEqual(["second", "third"]);
  });

  test("a queued run starts", async () => {
    await completed("queued");
    expect(sent("queued")).toEqual(["first"]);
  });

  test.each([
    ["agent", "work"],
    ["killed-child", "child"],
  ])("an agent loop that was killed after a write goes on from that turn: %s", async (name, stage) => {
    expect(await owner.output(await completed(name), stage)).toBe("Done.");
    expect([sent(name), turns(name)]).toEqual([["second"], [1, 2]]);
    expect(asked(name)[0]?.toolResults).toEqual([expect.stringContaining(BEFORE)]);
  });

  test("an agent's write that was in flight asks a person", async () => {
    await answer("agent-sending", "unknown_outcome", "done");
    await completed("agent-sending");
    expect([sent("agent-sending"), turns("agent-sending")]).toEqual([["second"], [2, 3]]);
  });

  test("a script that was killed after the same write twice gets their answers, and repeats only its read", async () => {
    const replies: unknown[] = await owner.output(await completed("script"), "work");
    expect(replies.map((reply) => JSON.stringify(reply).includes(BEFORE))).toEqual([true, true, false, false]);
    expect(sent("script")).toEqual(["unanswered", "second"]);
  });

  test("a for_each that was killed keeps its finished item, asks about the one in flight, and does the last", async () => {
    await answer("items", "unknown_outcome", "done");
    expect((await completed("items")).gates).toMatchObject([{ item: 1 }]);
    expect(sent("items")).toEqual(["row 3"]);
  });

  async function expectChat(name: string, proposals: string[]): Promise<void> {
    const chat = await chatOf(name);
    expect([chat.status, chat.proposals.map(({ status }) => status)]).toEqual(["idle", proposals]);
    expect(chat.messages.filter(({ role }) => role === "tool")).toHaveLength(proposals.length);
    expect(chat.messages.filter(({ role }) => role === "assistant")).toMatchObject([{ text: "Done." }]);
  }

  test("a chat's call that waits for approval is sent once it has it, and its earlier one is not", async () => {
    const { id, status, proposals } = await chatOf("chat-approval");
    expect([status, sent("chat-approval")]).toEqual(["waiting", []]);
    await owner.client.trpc.chats.decide.mutate({ id, proposal: proposals[1]?.id ?? "", action: "approved" });
    await expectChat("chat-approval", ["approved", "approved"]);
    expect([sent("chat-approval"), turns("chat-approval")]).toEqual([["second"], [2]]);
  });

  test("a chat that was killed after a write goes on from that turn", async () => {
    await expectChat("chat-killed", ["approved"]);
    expect([sent("chat-killed"), turns("chat-killed")]).toEqual([[], [1]]);
    expect(asked("chat-killed")[0]?.toolResults).toEqual([expect.stringContaining(BEFORE)]);
  });

  test("a chat's write that was in flight is reported as unknown, and not sent", async () => {
    await expectChat("chat-sending", ["unknown"]);
    expect([sent("chat-sending"), turns("chat-sending")]).toEqual([[], [1]]);
  });

  test("a queued chat message is answered", async () => {
    await expectChat("chat-queued", []);
    expect(turns("chat-queued")).toEqual([0]);
  });
});
