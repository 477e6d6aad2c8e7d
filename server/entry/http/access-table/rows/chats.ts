import { putBlob } from "../../../../platform/blobs/blobs.ts";
import { storableJson } from "../../../../platform/db/column-values.ts";
import { APP_READERS, ITS_MAKER, MEMBERS, NOBODY } from "../access.ts";
import { app, artifact, colleaguesArtifact, colleaguesRun, run } from "../fixtures.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";

/** A new one each time, since rows change or delete it. */
const chat = (): Fixture => async (scene) =>
  (await scene.owner.trpc.chats.create.mutate({ app_id: await scene.get(app) })).id;

/** The scene has no model, so the builder's proposal is planted. */
function proposalIn(made: Fixture): Fixture {
  return async (scene) => {
    const chat_id = await scene.get(made);
    const {
      id: _,
      version,
      ...definition
    } = await scene.owner.trpc.versions.get.query({ id: await scene.get(app), version: 1 });
    const change = {
      kind: "change",
      summary: "Nothing",
      base_version: version,
      definition: storableJson(definition),
    } as const;
    const id = `prop_${chat_id}`;
    await scene.server.db
      .insertInto("chat_proposals")
      .values({ id, chat_id, turn: 0, step: "planted", ...change })
      .execute();
    return id;
  };
}

const [reviewed, decided] = [chat(), chat()];

const file: Fixture = async (scene) => {
  const { db } = scene.server;
  const { hash, size } = await putBlob(db, Buffer.from("Notes"));
  const facts = { id: "planted", name: "notes.txt", mime: "text/plain", size, blob_hash: hash };
  await db
    .insertInto("chat_files")
    .values({ ...facts, chat_id: await scene.get(reviewed) })
    .execute();
  return facts.id;
};

export const rows: Rows = {
  "chats.create": [MEMBERS, {}],
  "chats.create, about an App": [APP_READERS, { app_id: app }],
  "chats.create, about a run": [ITS_MAKER, { execution_id: run }],
  "chats.create, about a colleague's run": [NOBODY, { execution_id: colleaguesRun }],
  "chats.create, about an artifact": [ITS_MAKER, { artifact_id: artifact }],
  "chats.create, about a colleague's artifact": [NOBODY, { artifact_id: colleaguesArtifact }],
  "chats.list": [MEMBERS, {}],
  "chats.get": [ITS_MAKER, { id: reviewed }],
  "chats.send": [ITS_MAKER, { id: chat(), text: "Hello", wait: 30 }],
  "chats.stop": [ITS_MAKER, { id: reviewed }],
  "chats.review": [ITS_MAKER, { id: reviewed, proposal: proposalIn(reviewed) }],
  "chats.decide": [ITS_MAKER, { id: decided, proposal: proposalIn(decided), action: "rejected" }],
  "chats.remove": [ITS_MAKER, { id: chat() }],
  "GET /api/chats/:id/files/:file/download": [ITS_MAKER, { id: reviewed, file }],
  "SOCKET /chats watch unwatch": [ITS_MAKER, { chat_id: reviewed, after: 0 }],
  "runs.revisions": [ITS_MAKER, { id: run }],
};
