import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import { createApiClient } from "../../server/entry/http/testing/api-client.ts";
import { pendingGatePath, Runner } from "../../server/kernel/testing/runner.ts";
import { agent, numbers, post, review, script, takes } from "../../server/kernel/testing/stages.ts";
import { cloneDatabase, startTestPostgres } from "../../server/platform/db/testing/test-postgres.ts";
import type { Run } from "../../shared/run/run.ts";
import { until } from "../benchmarks/measure.ts";
import { Hold } from "../scripted-model/hold.ts";
import { startScriptedModel } from "../scripted-model/scripted-model.ts";
import { buildCommit } from "../support/build-commit.ts";
import { startLoopbackService } from "../support/loopback-service.ts";
import { runStagecraft, type StagecraftProcess, spawnStagecraft } from "../support/stagecraft-process.ts";
import { OWNER } from "./sample.ts";
import {
  addressOf,
  caseOf,
  type Facts,
  promptOf,
  replyTo,
  SECRET,
  SERVICE_PORT,
  unfinishedFiles,
} from "./unfinished.ts";

/** The cases whose model is still writing its second reply when the worker is killed. */
const CUT_OFF = ["agent", "killed-child", "chat-killed"];

const build = buildCommit(process.argv[2] ?? assert.fail("Name a commit: npm run freeze-unfinished COMMIT"));
const files = unfinishedFiles(build.name);
assert(!existsSync(dirname(files.facts)), `${dirname(files.facts)} exists, and a sample never changes.`);
process.env.TEST_BUILD = build.folder;

const postgres = await startTestPostgres();
const service = await startLoopbackService(SERVICE_PORT);
service.route(({ path, body }) => {
  if (path.endsWith("/unanswered") || body === "row 2") return "hang";
  return path.endsWith("/dropped") ? "drop" : { body: { answered: "before the upgrade" } };
});
const holds = new Map(CUT_OFF.map((name) => [name, new Hold()]));
const model = await startScriptedModel((request) => {
  const hold = holds.get(caseOf(request));
  return hold && request.turn === 1 ? { text: ["Half ", hold] } : replyTo(request);
});
const env = {
  DATABASE_URL: await cloneDatabase(postgres.url, "template0"),
  STAGECRAFT_SECRET: SECRET,
  STAGECRAFT_ALLOW_HOSTS: service.host,
  OPENAI_BASE_URL: model.url,
  OPENAI_MODEL: "scripted",
};
const runs: Facts["runs"] = {};
const chats: Facts["chats"] = {};
const processes: StagecraftProcess[] = [];

try {
  const web = await spawnStagecraft(["start", "--no-worker"], env);
  processes.push(web);
  const worker = await spawnStagecraft(["worker"], env);
  processes.push(worker);
  await createApiClient(web.url).trpc.accounts.setUp.mutate(OWNER);
  const token = await command("tokens", "create", OWNER.email);
  const owner = new Runner(createApiClient(web.url, { authorization: `Bearer ${token}` }));

  await leaveWaiting(owner);
  const answered = await begin(owner, "answered", [
    send("answered", "first"),
    review("look"),
    send("answered", "second"),
  ]);
  await owner.wait(answered);
  await leaveWorking(owner);
  await worker.stop("SIGKILL");
  await owner.call("POST", pendingGatePath(await owner.read(answered)), { action: "approved" });
  await begin(owner, "queued", [send("queued", "first")]);
  await say(owner, "chat-queued");
  await web.stop("SIGKILL");

  const facts: Facts = { token, runs, chats, received: service.received };
  await mkdir(dirname(files.facts), { recursive: true });
  await writeFile(files.facts, `${JSON.stringify(facts, null, 2)}\n`);
  await writeFile(files.dump, gzipSync(dump(env.DATABASE_URL)));
  await command("backup", files.backup);
  console.log(`Wrote ${dirname(files.facts)}.`);
} finally {
  await Promise.all([...processes.map((one) => one.stop("SIGKILL")), model.close(), service.close()]);
  await postgres.stop();
}

async function leaveWaiting(owner: Runner): Promise<void> {
  const waitAt = async (kind: string, name: string, stages: Stage[]): Promise<Run> => {
    const run = await owner.wait(await begin(owner, name, stages));
    assert.equal(run.gates[0]?.kind, kind, `${name}: ${JSON.stringify(run.error)}`);
    return run;
  };
  const reviewed = (name: string): Stage[] => [
    send(name, "first"),
    review("look"),
    send(name, "second"),
    script("last", "ctx.artifacts.reply", { ...takes({ reply: "first.reply" }), after: ["second"] }),
  ];

  await waitAt("review", "review", reviewed("review"));
  await waitAt("review", "parent", [child(await owner.save(reviewed("parent"))), send("parent", "third")]);
  const reviews = await waitAt("review", "reviews", [
    numbers("load", 4),
    review("look", forEach("load.out")),
    sendEach("reviews", "look.rows"),
  ]);
  await until(async () => (await owner.read(reviews)).gates.length === 4);
  for (const { id, item } of (await owner.read(reviews)).gates.filter(({ item }) => item === 0 || item === 2)) {
    const answer = { action: "approved", artifacts: { rows: `n\n${100 + Number(item)}\n` } };
    await owner.call("POST", `/api/app-executions/${reviews.id}/gates/${id}`, answer);
  }
  await until(async () => (await owner.read(reviews)).stage_logs[1]?.items?.completed === 2);
  const approval = await waitAt("approval", "approval", [work("approval", { approve_writes: true })]);
  assert.equal((await owner.answer(approval, "approved")).gates.length, 2);
  await waitAt("question", "question", [work("question")]);
  for (const name of ["unknown-done", "unknown-retry"]) {
    await waitAt("unknown_outcome", name, [send(name, "dropped"), send(name, "second")]);
  }

  await approve(owner, await say(owner, "chat-approval"));
  await until(async () => (await owner.call("GET", `/api/chats/${chats["chat-approval"]}`)).proposals.length === 2);
}

/** Resolves when each case has come to the call or the reply that will never end. */
async function leaveWorking(owner: Runner): Promise<void> {
  const call = (method: string, name: string): string =>
    `await ctx.call("http_request", { method: "${method}", url: "${addressOf("script", name)}" })`;
  const calls = [call("POST", "first"), call("POST", "first"), call("GET", "unanswered"), call("POST", "second")];

  await begin(owner, "agent", [work("agent")]);
  await begin(owner, "agent-sending", [work("agent-sending")]);
  await begin(owner, "killed-child", [child(await owner.save([work("killed-child")]), "note", "markdown")]);
  await begin(owner, "script", [script("work", `[${calls}]`, { skills: ["http"] })]);
  await begin(owner, "items", [numbers("load", 3), sendEach("items", "load.out")]);
  await approve(owner, await say(owner, "chat-killed"));
  await approve(owner, await say(owner, "chat-sending"));

  await Promise.all([...holds.values()].map((hold) => hold.reached));
  const hanging = () => service.received.filter(({ path, body }) => path.endsWith("/unanswered") || body === "row 2");
  await until(() => hanging().length === 4);
}

type Stage = Record<string, unknown>;

function send(name: string, call: string): Stage {
  return post(call, addressOf(name, call));
}

function sendEach(name: string, rows: string): Stage {
  const request = { method: "POST", url: addressOf(name, "each"), body: "row {{item.n}}" };
  return post("each", "", { ...forEach(rows), arguments: request });
}

function forEach(rows: string): Stage {
  return { ...takes({ rows }), for_each: { over: "rows", concurrency: 1 } };
}

function work(name: string, keys: Stage = {}): Stage {
  return agent("work", { goal: promptOf(name), skills: ["http"], ...keys });
}

function child(app_id: string, id = "out", format = "json"): Stage {
  return { id: "child", stage_type: "app", app_id, artifact_defs: [{ id, format }] };
}

async function begin(owner: Runner, name: string, stages: Stage[]): Promise<Run> {
  const run = await owner.start(await owner.save(stages, { name }));
  runs[name] = run.id;
  return run;
}

async function say({ client: { trpc } }: Runner, name: string): Promise<string> {
  const { id } = await trpc.chats.create.mutate({});
  await trpc.chats.send.mutate({ id, text: promptOf(name) });
  chats[name] = id;
  return id;
}

async function approve({ client: { trpc } }: Runner, id: string): Promise<void> {
  const { proposals } = await trpc.chats.get.query({ id, wait: 30 });
  await trpc.chats.decide.mutate({ id, proposal: proposals[0]?.id ?? assert.fail(), action: "approved" });
}

async function command(...words: string[]): Promise<string> {
  const { code, stdout, stderr } = await runStagecraft(words, env);
  assert.equal(code, 0, stderr);
  return stdout.trim();
}

/** Plain statements, which load without psql. Unlike a backup, they keep the dead worker's row and its locks on jobs. */
function dump(url: string): string {
  const text = execFileSync("pg_dump", ["--inserts", "--no-owner", url], { encoding: "utf8", maxBuffer: 2 ** 30 });
  return text.replace(/^(\\(un)?restrict .*|SET transaction_timeout .*)$/gm, "");
}
