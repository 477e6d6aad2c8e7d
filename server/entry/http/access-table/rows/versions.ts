import type { Socket } from "socket.io-client";
import { newUid } from "../../../../../shared/app/ids.ts";
import type { Edit } from "../../../../../shared/change/draft-protocol.ts";
import { APP_EDITORS, APP_READERS } from "../access.ts";
import { app } from "../fixtures.ts";
import type { Enter, Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";

function joined(socket: Socket, appId: unknown, awaited: string): Promise<unknown> {
  return new Promise((resolve) => socket.once(awaited, resolve).emit("join", appId));
}

/** Whoever is in a draft hears the owner arrive, and hears it before the answer to anything that they send later. */
const hearsArrivals: Enter = async (socket, appId, { owner }) => {
  let heard = false;
  socket.on("peer", () => {
    heard = true;
  });
  await joined(socket, appId, "stale");
  const witness = await owner.socket("/drafts");
  await joined(witness, appId, "peer");
  await joined(socket, "", "stale");
  witness.close();
  return heard;
};

const discard: Fixture = async (scene) => {
  const app_id = await scene.get(app);
  const { drafts } = scene.owner.trpc;
  const edit: Edit = { id: newUid(), patch: [{ op: "set", at: [], key: "description", after: "Unsaved" }] };
  await drafts.patch.mutate({ app_id, revision: null, edits: [edit] });
  return (await drafts.discard.mutate({ app_id })).id ?? "";
};

export const rows: Rows = {
  "versions.list": [APP_READERS, { id: app }],
  "versions.get": [APP_READERS, { id: app, version: 1 }],
  "versions.diff": [APP_READERS, { id: app, from: 1, to: 1 }],
  "versions.rollback": [APP_EDITORS, { id: app, version: 1 }],
  "versions.breaks": [APP_EDITORS, { id: app }],
  "live.get": [APP_READERS, { id: app }],
  "live.preview": [APP_EDITORS, { id: app }],
  "live.set": [APP_EDITORS, { id: app, live: null }],
  "drafts.get": [APP_EDITORS, { app_id: app }],
  "drafts.patch": [APP_EDITORS, { app_id: app, revision: null, edits: [] }],
  "drafts.save": [APP_EDITORS, { app_id: app }],
  "drafts.discard": [APP_EDITORS, { app_id: app }],
  "drafts.authors": [APP_EDITORS, { app_id: app }],
  "drafts.discarded": [APP_EDITORS, { app_id: app, id: discard }],
  "drafts.restore": [APP_EDITORS, { app_id: app, id: discard }],
  "drafts.resolveClashes": [APP_EDITORS, { app_id: app, resolutions: {} }],
  "SOCKET /drafts join leave presence": [{ ...APP_EDITORS, teammate: 404 }, app, hearsArrivals],
};
