import { script } from "../../../../kernel/testing/stages.ts";
import { newId } from "../../../../platform/db/column-values.ts";
import { ADMINS, APP_EDITORS, APP_READERS, everyone, ITS_MAKER, MEMBERS } from "../access.ts";
import { app, saveShared } from "../fixtures.ts";
import type { Rows } from "../row.ts";
import type { Fixture, Scene } from "../scene.ts";
import { SAVED_KEY } from "../secrets.ts";

const freshId = (): string => newId("service").toLowerCase().replaceAll(/\W/g, "");

/** At the test's own server, which answers that it has no such route. */
function oauthSetup({ server }: Scene) {
  return {
    id: freshId(),
    client_id: "stagecraft",
    client_secret: SAVED_KEY,
    endpoints: { authorize: `${server.url}/api/no-authorize`, token: `${server.url}/api/no-token` },
    service: { name: "Service", hosts: [server.url], auth: "oauth" as const },
  };
}

const oauthService: Fixture = async (scene) => (await scene.admin.trpc.connects.saveSetup.mutate(oauthSetup(scene))).id;

const keyService: Fixture = async ({ admin, server }) =>
  (
    await admin.trpc.connects.saveSetup.mutate({
      id: freshId(),
      service: { name: "Service", hosts: [server.url], auth: "key" },
    })
  ).id;

const ownersConnect: Fixture = async (scene) =>
  (await scene.owner.trpc.connects.pasteKey.mutate({ id: await scene.get(keyService), key: SAVED_KEY })).id;

const unbegunState: Fixture = async (scene) => `${await scene.get(oauthService)}.never-begun`;

const ownersConsent: Fixture = async (scene) => {
  const app_id = await scene.get(app);
  await scene.server.db
    .insertInto("consents")
    .values({ user_id: scene.owner.actor.id, app_id, grants: [], versions: "{}" })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return app_id;
};

const sharedConnect: Fixture = async (scene) =>
  (await scene.admin.trpc.sharedConnects.make.mutate({ name: freshId(), provider: await scene.get(keyService) })).id;

const sharedSignIn: Fixture = async (scene) =>
  (await scene.admin.trpc.sharedConnects.make.mutate({ name: freshId(), provider: await scene.get(oauthService) })).id;

/** It has a name of its own, since a request shows even a private App's name to the admins. */
const askingApp: Fixture = async (scene) => {
  const app_id = await saveShared(scene, { name: "Asking plan", stages: [script("one", "1")] });
  await scene.owner.trpc.sharedConnects.request.mutate({ app_id, provider: await scene.get(keyService) });
  return app_id;
};

const shownGrant: Fixture = async (scene) => {
  const grant = { id: await scene.get(sharedConnect), app_id: await scene.get(askingApp) };
  return (await scene.admin.trpc.sharedConnects.review.query(grant)).fingerprint;
};

const grantedApp: Fixture = async (scene) => {
  const grant = { id: await scene.get(sharedConnect), app_id: await scene.get(askingApp) };
  await scene.admin.trpc.sharedConnects.grant.mutate({ ...grant, fingerprint: await scene.get(shownGrant) });
  return grant.app_id;
};

export const rows: Rows = {
  "connects.list": [MEMBERS],
  "connects.authorize": [MEMBERS, { id: oauthService, permissions: ["read"] }],
  "connects.finish": [
    { ...everyone(409), anonymous: 401 },
    { state: unbegunState, code: "a-code" },
  ],
  "connects.pasteKey": [MEMBERS, { id: keyService, key: SAVED_KEY }],
  "connects.server": [MEMBERS, { id: "imap" }],
  // Each is asked about their own mailbox, and none of them has one.
  "connects.folders": [{ ...everyone(422), anonymous: 401 }, { id: "imap" }],
  "connects.revoke": [ITS_MAKER, { id: ownersConnect }],
  "connects.setups": [ADMINS],
  "connects.saveSetup": [ADMINS, oauthSetup],
  "connects.removeSetup": [ADMINS, { id: keyService }],
  "connects.folders, of an App's shared mailbox": [
    { ...APP_EDITORS, owner: 422, editor: 422 },
    { id: "imap", app_id: app },
  ],
  "sharedConnects.list": [ADMINS],
  "sharedConnects.make": [ADMINS, () => ({ name: freshId(), provider: "imap" })],
  "sharedConnects.rename": [ADMINS, { id: sharedConnect, name: async () => freshId() }],
  "sharedConnects.delete": [ADMINS, { id: sharedConnect }],
  "sharedConnects.authorize": [ADMINS, { id: sharedSignIn, permissions: ["read"] }],
  "sharedConnects.pasteKey": [ADMINS, { id: sharedConnect, key: SAVED_KEY }],
  "sharedConnects.server": [ADMINS, { id: sharedConnect }],
  "sharedConnects.review": [ADMINS, { id: sharedConnect, app_id: askingApp }],
  "sharedConnects.grant": [ADMINS, { id: sharedConnect, app_id: askingApp, fingerprint: shownGrant }],
  "sharedConnects.revoke": [ADMINS, { id: sharedConnect, app_id: grantedApp }],
  "sharedConnects.requests": [ADMINS],
  "sharedConnects.decline": [ADMINS, { app_id: askingApp, provider: keyService }],
  "sharedConnects.ofApp": [APP_EDITORS, { app_id: app }],
  "sharedConnects.request": [APP_EDITORS, { app_id: app, provider: "imap" }],
  "sharedConnects.withdraw": [APP_EDITORS, { app_id: askingApp, provider: keyService }],
  "sharedConnects.giveUp": [APP_EDITORS, { app_id: grantedApp, provider: keyService }],
  "consents.readiness, of the App's own account": [APP_EDITORS, { app_id: app, as_app: true }],
  "consents.readiness": [APP_READERS, { app_id: app }],
  "consents.readiness, of the draft": [APP_EDITORS, { app_id: app, draft: true }],
  "consents.give": [
    { ...APP_READERS, owner: 409, editor: 409, teammate: 409 },
    { app_id: app, fingerprint: "stale" },
  ],
  "consents.list": [MEMBERS],
  "consents.withdraw": [ITS_MAKER, { app_id: ownersConsent }],
};
