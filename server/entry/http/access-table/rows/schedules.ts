import { script } from "../../../../kernel/testing/stages.ts";
import { ADMINS, ANYONE, APP_EDITORS, APP_READERS, ITS_MAKER, MEMBERS } from "../access.ts";
import { app, run } from "../fixtures.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";
import { automationName, OWNERS_DATA, SAVED_KEY } from "../secrets.ts";

const YEARLY = { every_minutes: 365 * 24 * 60 };

const schedule: Fixture = async (scene) => {
  const made = { app_id: await scene.get(app), ...YEARLY, name: automationName(scene) };
  return (await scene.owner.trpc.schedules.create.mutate(made)).id;
};

const scheduledApp: Fixture = async (scene) => {
  await Promise.all([scene.get(schedule), scene.get(webhook)]);
  return scene.get(app);
};

const incomingUrl: Fixture = async (scene) =>
  (await scene.owner.trpc.incoming.save.mutate({ app_id: await scene.get(app) })).url ?? "";

/** It is paused and points at this server, so nothing leaves it. */
const webhook: Fixture = async (scene) => {
  const made = { url: await scene.get(incomingUrl), body: { note: OWNERS_DATA }, enabled: false };
  return (await scene.owner.trpc.webhooks.create.mutate({ app_id: await scene.get(app), ...made })).id;
};

const link: Fixture = async (scene) => {
  const { url } = await scene.owner.trpc.incoming.save.mutate({
    app_id: await scene.as("owner").save([script("one", "1")]),
  });
  const { results } = (await scene.server.anonymous.rest("POST", `${url}?wait=50`)).body;
  return results[0].url.split("/").at(-1);
};

/** The test server's own, which the guard refuses before it connects. */
const port: Fixture<number> = ({ server }) => Number(new URL(server.url).port);
const MAIL = { host: "127.0.0.1", port, security: "none", password: SAVED_KEY, sender: "stagecraft@example.com" };

export const rows: Rows = {
  "schedules.list": [MEMBERS, { app_id: scheduledApp }],
  "schedules.create": [APP_READERS, { app_id: app, ...YEARLY }],
  "schedules.get": [ITS_MAKER, { id: schedule }],
  "schedules.update": [ITS_MAKER, { id: schedule, enabled: false }],
  "schedules.delete": [ITS_MAKER, { id: schedule }],
  "schedules.run": [ITS_MAKER, { id: schedule }],
  "schedules.history": [ITS_MAKER, { id: schedule }],
  "schedules.sendUnsentEmails": [
    { ...ITS_MAKER, owner: 409 },
    { id: schedule, execution_id: run },
  ],
  "schedules.brokenByDraft": [APP_EDITORS, { app_id: scheduledApp }],
  "schedules.brokenByVersion": [APP_EDITORS, { app_id: scheduledApp, version: 1 }],

  "webhooks.list": [APP_READERS, { app_id: scheduledApp }],
  "webhooks.create": [APP_READERS, { app_id: app, url: incomingUrl, enabled: false }],
  "webhooks.update": [ITS_MAKER, { id: webhook, events: ["failed"] }],
  "webhooks.delete": [ITS_MAKER, { id: webhook }],
  "webhooks.replaceSecret": [ITS_MAKER, { id: webhook }],
  "webhooks.deliveries": [ITS_MAKER, { id: webhook }],
  "webhooks.send": [ITS_MAKER, { id: webhook, execution_id: run }],
  "webhooks.sendUndelivered": [ITS_MAKER, { id: webhook }],
  "incoming.get": [APP_READERS, { app_id: app }],
  "incoming.save": [APP_READERS, { app_id: app }],
  "incoming.remove": [APP_READERS, { app_id: app }],
  "GET /api/artifact-links/:token": [ANYONE, { token: link }],

  "automations.list": [MEMBERS, { app_id: scheduledApp }],
  "alerts.get": [APP_EDITORS, { app_id: app }],
  "alerts.set": [APP_EDITORS, { app_id: app, review_minutes: 60 }],
  "alerts.test": [{ ...APP_EDITORS, owner: 409, editor: 409 }, { app_id: app }],

  "notices.list": [MEMBERS],
  "notices.markRead": [MEMBERS, {}],
  "mail.preferences": [MEMBERS],
  "mail.setPreferences": [MEMBERS, { wants_email: false }],
  "mail.server": [ADMINS],
  "mail.saveServer": [ADMINS, MAIL],
  "mail.test": [ADMINS, MAIL],
  "mail.removeServer": [ADMINS],
};
