import { strictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import type { Runner } from "../../server/kernel/testing/runner.ts";
import { agent, failing, numbers, post, review, script, takes } from "../../server/kernel/testing/stages.ts";
import { newUid } from "../../shared/app/ids.ts";
import { patchBetween } from "../../shared/change/patch-between.ts";
import type { Outside } from "./outside.ts";

const FORM = [
  { id: "topic", label: "Topic", type: "text", default: "the weather" },
  { id: "notes", label: "Notes", type: "file", format: "csv", required: false },
];

const GRADE = JSON.stringify({ passed: true, reason: "It is one sentence." });

interface Filled {
  /** It has every kind of stage but a child App, which no other workspace would have. */
  appId: string;
  waitingRun: string;
  paths: string[];
}

/** Apps, and all that hangs on them. Its words are model-written. */
export async function fillApps(owner: Runner, { model, service }: Outside): Promise<Filled> {
  const { trpc } = owner.client;
  const stages = [
    numbers("rows", 3),
    script("double", "ctx.item.n * 2", { ...takes({ rows: "rows.out" }), for_each: { over: "rows" } }),
    agent("write", { goal: "Write a short note about {{topic}}." }),
    review("look", takes({ note: "write.note" })),
    post("send", service.route().url, { after: ["look"] }),
  ];
  const examples = [{ id: "usual", checks: [{ artifact: "write.note", kind: "rubric", value: "It is brief." }] }];
  const id = await owner.save(stages, { name: "Weather note", input_schema: FORM });
  await owner.update(id, stages, { name: "Weather note", input_schema: FORM, examples });
  await trpc.apps.setAccess.mutate({ id, visibility: "team", editors: ["member@example.com"] });
  const webhook = await trpc.webhooks.create.mutate({ app_id: id, url: service.route().url });
  await trpc.incoming.save.mutate({ app_id: id });

  model.script(["It is mild in Zürich and 東京."]);
  const form = new FormData();
  form.set("file", new File([`note\n${"A long file fills more than one chunk\n".repeat(40_000)}`], "notes.csv"));
  const upload = await owner.call("POST", "/api/files", form);
  const run = await owner.answer(await owner.run(id, { input: { notes: upload.id } }), "approved");
  strictEqual(run.status, "completed", run.error?.message);
  await trpc.pins.set.mutate({ id: run.id, stage_id: "write" });
  const share = await trpc.shares.create.mutate({ execution_id: run.id, audience: "members" });

  await trpc.examples.save.mutate({ execution_id: run.id, name: "Kept" });
  model.script(({ body }) => (JSON.stringify(body).includes("It is brief.") ? GRADE : "It is mild."));
  const checked = await trpc.checks.run.mutate({ id, wait: 30 });

  const fork = await trpc.forks.create.mutate({ id });
  await trpc.apps.update.mutate({ id: fork.id, definition: { ...fork, description: "With a description." } });
  await trpc.proposals.send.mutate({ id: fork.id });
  await trpc.templates.publish.mutate({ id });
  const { definition } = await trpc.drafts.get.query({ app_id: id });
  const patch = patchBetween(definition, { ...definition, name: "Weather note, unsaved" });
  await trpc.drafts.patch.mutate({ app_id: id, revision: null, edits: [{ id: newUid(), patch }] });

  const chat = await trpc.chats.create.mutate({});
  const call = { name: "http_request", arguments: { method: "POST", url: service.url } };
  model.script([{ calls: [call] }]);
  await trpc.chats.send.mutate({ id: chat.id, text: "Post it.", wait: 30 });

  const waiting = await owner.saveAndRun([
    script("first", "'Before the upgrade'"),
    review("look", takes({ text: "first.out" })),
    script("last", "'After the upgrade'", { after: ["look"] }),
  ]);
  const schedule = await fillUnattended(owner);
  while ((await trpc.operations.status.query()).queue.length > 0) await sleep(100);

  const artifacts = run.artifacts.map((artifact) => `/api/artifacts/${artifact.id}/download`);
  const ofApp = ["", "/versions", "/versions/1", "/draft"].map((part) => `/api/apps/${id}${part}`);
  const others = [`app-executions/${run.id}`, `chats/${chat.id}`, `shares/${share.id}`, `check-runs/${checked.id}`];
  const logs = [`webhooks/${webhook.id}/deliveries`, `scheduled-tasks/${schedule}/history`];
  const paths = [...ofApp, ...artifacts, ...[...others, ...logs].map((path) => `/api/${path}`)];
  return { appId: id, waitingRun: waiting.id, paths };
}

/** A visitor's run, a child run, a test run, and a schedule whose failure raises a notice. Returns the schedule. */
async function fillUnattended(owner: Runner): Promise<string> {
  const { trpc } = owner.client;
  const id = await owner.save([script("one", "1")], { name: "Public form" });
  await trpc.apps.setAccess.mutate({ id, visibility: "public" });
  await trpc.visits.start.mutate({ token: (await trpc.publicLinks.get.query({ id })).token });
  await owner.run(id, { is_test: true });
  await owner.saveAndRun([{ id: "child", stage_type: "app", app_id: id }]);

  const app_id = await owner.save([failing("broken")], { name: "Nightly" });
  const schedule = await trpc.schedules.create.mutate({ app_id, cron: "0 3 * * *", timezone: "Europe/Berlin" });
  await trpc.schedules.run.mutate({ id: schedule.id });
  // Paused, so that the sample reads the same in any year.
  await trpc.schedules.update.mutate({ id: schedule.id, enabled: false });
  return schedule.id;
}
