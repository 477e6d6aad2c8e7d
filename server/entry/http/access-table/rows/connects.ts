import { newId } from "../../../../platform/db/column-values.ts";
import { ADMINS, APP_EDITORS, APP_READERS, everyone, ITS_MAKER, MEMBERS } from "../access.ts";
import { app } from "../fixtures.ts";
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
  "consents.readiness": [APP_READERS, { app_id: app }],
  "consents.readiness, of the draft": [APP_EDITORS, { app_id: app, draft: true }],
  "consents.give": [
    { ...APP_READERS, owner: 409, editor: 409, teammate: 409 },
    { app_id: app, fingerprint: "stale" },
  ],
  "consents.list": [MEMBERS],
  "consents.withdraw": [ITS_MAKER, { app_id: ownersConsent }],
};
