import { script } from "../../../../kernel/testing/stages.ts";
import { ANYONE, APP_EDITORS, APP_READERS, everyone, ITS_MAKER, MEMBERS } from "../access.ts";
import { app } from "../fixtures.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";
import { automationName, OWNERS_DATA, SAVED_KEY } from "../secrets.ts";

const trigger: Fixture = async (scene) => {
  const config = { verify: { scheme: "header", secret: SAVED_KEY } };
  const made = { app_id: await scene.get(app), kind: "webhook", name: automationName(scene), config } as const;
  return (await scene.owner.trpc.triggers.create.mutate(made)).id;
};

const triggeredApp: Fixture = async (scene) => {
  await scene.get(trigger);
  return scene.get(app);
};

const event: Fixture = async (scene) => {
  const { url } = await scene.owner.trpc.triggers.get.query({ id: await scene.get(trigger) });
  const request = {
    method: "POST",
    headers: { authorization: SAVED_KEY },
    body: JSON.stringify({ note: OWNERS_DATA }),
  };
  return (await (await fetch(url ?? "", request)).json()).event_id;
};

const token: Fixture = async (scene) => {
  const app_id = await scene.as("owner").save([script("one", "1")]);
  const config = { reply: { from: "one.out" } };
  return (
    (await scene.owner.trpc.triggers.create.mutate({ app_id, kind: "webhook", config })).url?.split("/").at(-1) ?? ""
  );
};

const replied: Fixture = async (scene) =>
  (await scene.server.anonymous.rest("POST", `/api/hooks/${await scene.get(token)}?wait=0`)).headers.get(
    "stagecraft-execution-id",
  ) ?? "";

const byEvent = { id: trigger, event_id: event };

export const rows: Rows = {
  "triggers.list": [MEMBERS, { app_id: triggeredApp }],
  "triggers.create": [APP_READERS, { app_id: app, kind: "webhook" }],
  "triggers.findLists": [
    { ...APP_READERS, owner: 422, editor: 422, teammate: 422 },
    { app_id: app, config: { tool: "no_such_tool" } },
  ],
  "triggers.asApp": [APP_EDITORS, { app_id: app }],
  "triggers.get": [ITS_MAKER, { id: trigger }],
  "triggers.update": [ITS_MAKER, { id: trigger, enabled: false }],
  "automations.expect": [ITS_MAKER, { id: trigger, expect_every_minutes: 60 }],
  "triggers.delete": [ITS_MAKER, { id: trigger }],
  "triggers.replaceAddress": [ITS_MAKER, { id: trigger }],
  "triggers.poll": [{ ...ITS_MAKER, owner: 422 }, { id: trigger }],
  "triggers.listen": [ITS_MAKER, { id: trigger }],
  "triggers.events": [ITS_MAKER, { id: trigger }],
  "triggers.event": [ITS_MAKER, byEvent],
  "triggers.replay": [ITS_MAKER, { ...byEvent, again: true }],
  "triggers.discard": [ITS_MAKER, { id: trigger }],
  "triggers.preview": [ITS_MAKER, byEvent],
  "GET /api/hooks/:token": [ANYONE, { token }],
  "POST /api/hooks/:token": [ANYONE, { token }],
  "PUT /api/hooks/:token": [ANYONE, { token }],
  "PATCH /api/hooks/:token": [ANYONE, { token }],
  "DELETE /api/hooks/:token": [ANYONE, { token }],
  "POST /api/hooks/:token, by the App's id": [everyone(404), { token: app }],
  "GET /api/hooks/:token/runs/:run_id": [ANYONE, { token, run_id: replied }],
};
