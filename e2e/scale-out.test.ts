import { afterAll, expect, onTestFinished, test } from "vitest";
import { createApiClient } from "../server/entry/http/testing/api-client.ts";
import { addTestUser, type TestUser } from "../server/entry/http/testing/test-user.ts";
import { createSharedDraft } from "../server/features/apps/drafts/testing/shared-draft.ts";
import { Runner } from "../server/kernel/testing/runner.ts";
import { agent, post, review } from "../server/kernel/testing/stages.ts";
import { createTestDatabase } from "../server/platform/db/testing/test-database.ts";
import { DRAFTS_NAMESPACE, IDLE } from "../shared/change/draft-protocol.ts";
import { setStage } from "../shared/change/testing/sample-app.ts";
import { RUN_NAMESPACE, type RunEvent } from "../shared/run/events.ts";
import { Hold } from "./scripted-model/hold.ts";
import { startScriptedModel } from "./scripted-model/scripted-model.ts";
import { startLoopbackService } from "./support/loopback-service.ts";
import { spawnStagecraft } from "./support/stagecraft-process.ts";

const [database, model, service] = await Promise.all([
  createTestDatabase(),
  startScriptedModel(),
  startLoopbackService(),
]);
const env = {
  DATABASE_URL: database.url,
  STAGECRAFT_SECRET: "a secret for tests",
  OPENAI_BASE_URL: model.url,
  STAGECRAFT_ALLOW_HOSTS: service.host,
  STAGECRAFT_LOG_LEVEL: "info",
  // So two runs that wait on the model must be on different workers.
  STAGECRAFT_CONCURRENCY: "1",
};
const web = () => spawnStagecraft(["start", "--no-worker"], env);
const worker = () => spawnStagecraft(["worker"], env);
const [east, west, ...workers] = await Promise.all([web(), web(), worker(), worker()]);
afterAll(async () => {
  await Promise.all([east, west, ...workers].map((process) => process.stop("SIGKILL")));
  await Promise.all([database.close(), model.close(), service.close()]);
});

const owner = await addTestUser(database.db, east.url, "Owner", "admin");
const editor = await addTestUser(database.db, west.url, "Editor");
const onEast = new Runner(owner);
const onWest = new Runner(createApiClient(west.url, { authorization: `Bearer ${owner.token}` }));

async function watchOnWest(run_id: string): Promise<RunEvent[]> {
  const socket = await onWest.client.socket(RUN_NAMESPACE);
  onTestFinished(() => void socket.close());
  const heard: RunEvent[] = [];
  socket.on("events", ({ events }) => heard.push(...events));
  expect(await socket.emitWithAck("watch", { run_id, after: 0 })).toEqual({ ok: true });
  return heard;
}

test("a run that starts on one web process is watched and approved on the other", async () => {
  const [hold, route] = [new Hold(), service.route()];
  model.script([{ text: ["Sunny ", hold, "all day."] }]);
  const stages = [agent("write"), review("look", { after: ["write"] }), post("send", route.url, { after: ["look"] })];
  const run = await onEast.start(await onEast.save(stages));
  const heard = await watchOnWest(run.id);
  await expect.poll(() => JSON.stringify(heard)).toContain("Sunny");
  hold.release();

  expect((await onWest.answer(await onWest.wait(run), "approved")).status).toBe("completed");
  await expect.poll(() => heard.at(-1)).toMatchObject({ type: "done", status: "completed" });
  expect(heard).toEqual(expect.arrayContaining(await onEast.events(run)));
  expect(route.received).toHaveLength(1);
  const lines = () => workers.flatMap((process) => process.output().match(/^\{.*\}$/gm) ?? []);
  const logged = expect.objectContaining({ level: "info", msg: "A run ended", run_id: run.id, status: "completed" });
  await expect.poll(() => lines().map((line) => JSON.parse(line))).toContainEqual(logged);
});

test("both workers work, and a cancel on the other web process stops each", async () => {
  model.script(() => new Promise(() => {}));
  const app = await onEast.save([agent("write")]);
  const runs = [await onEast.start(app), await onEast.start(app)];
  await expect.poll(() => model.requests.length).toBe(2);
  const jobsByWorker = async () =>
    new Map((await onWest.client.trpc.operations.status.query()).workers.map(({ pid, jobs }) => [pid, jobs]));
  // A job is counted from when it is fetched ahead until it is given back or its row is deleted.
  await expect.poll(jobsByWorker).toEqual(new Map(workers.map(({ pid }) => [pid, 1])));

  await Promise.all(runs.map((run) => onWest.cancel(run)));
  await Promise.all(model.requests.map(({ closed }) => closed));
  for (const run of runs) expect((await onEast.events(run)).at(-1)).toMatchObject({ status: "cancelled" });
});

test("two editors on different web processes see each other, and each other's edits", async () => {
  const draft = await createSharedDraft(owner, editor);
  async function join(user: TestUser) {
    const seat = { socket: await user.socket(DRAFTS_NAMESPACE), peers: new Map(), revisions: [] as unknown[] };
    onTestFinished(() => void seat.socket.close());
    seat.socket.on("peer", (news) => seat.peers.set(news.user.name, news.presence));
    seat.socket.on("revision", (_app, revision) => seat.revisions.push(revision));
    await new Promise((resolve) => seat.socket.once("stale", resolve).emit("join", draft.app_id));
    return seat;
  }
  const [mine, theirs] = [await join(owner), await join(editor)];
  mine.socket.emit("presence", { ...IDLE, cursor: { x: 1, y: 2 } });
  theirs.socket.emit("presence", { ...IDLE, selection: ["find"] });
  await expect.poll(() => theirs.peers.get("Owner")?.cursor).toEqual({ x: 1, y: 2 });
  await expect.poll(() => mine.peers.get("Editor")?.selection).toEqual(["find"]);

  await draft.edit(setStage("find", { retries: 1 }));
  const edits = [await draft.prepare(setStage("enrich", { retries: 2 }))];
  await editor.trpc.drafts.patch.mutate({ app_id: draft.app_id, revision: 1, edits });
  const both = [{ patch: [{ key: "retries", after: 1 }] }, { patch: [{ key: "retries", after: 2 }] }];
  await expect.poll(() => [mine.revisions, theirs.revisions]).toMatchObject([both, both]);
  theirs.socket.close();
  await expect.poll(() => mine.peers.get("Editor")).toBeNull();
});
