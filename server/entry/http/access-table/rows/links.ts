import { script, takes } from "../../../../kernel/testing/stages.ts";
import { type Access, ANYONE, everyone, ITS_MAKER, NOBODY } from "../access.ts";
import { artifact, colleaguesRun, run } from "../fixtures.ts";
import type { Rows } from "../row.ts";
import type { Fixture, Scene } from "../scene.ts";
import { OWNERS_DATA } from "../secrets.ts";

const file = new File(["note\nA visitor's\n"], "notes.csv");

const publicApp: Fixture = async ({ as, owner, editor }) => {
  // The words are in the artifact and not in the script, which the editor may read.
  const inner = script("inner", `${JSON.stringify(OWNERS_DATA.split("-"))}.join("-")`);
  const stages = [inner, script("last", "1", takes({ text: "inner.out" }))];
  const id = await as("owner").save(stages, { input_schema: [{ id: "notes", type: "file", format: "csv" }] });
  await owner.trpc.apps.setAccess.mutate({ id, visibility: "public", editors: [editor.actor.email] });
  return id;
};

const token: Fixture = async (scene) =>
  (await scene.owner.trpc.publicLinks.get.query({ id: await scene.get(publicApp) })).token;

const upload: Fixture = async (scene) => {
  const form = new FormData();
  form.set("file", file);
  return (await scene.server.anonymous.rest("POST", `/api/public/${await scene.get(token)}/files`, form)).body.id;
};

async function visited(scene: Scene) {
  const { id } = await scene.server.anonymous.trpc.visits.start.mutate({ token: await scene.get(token) });
  const owner = scene.as("owner");
  const [started] = await owner.call("GET", `/api/app-executions?app_id=${await scene.get(publicApp)}`);
  const [inner = "", last = ""] = (await owner.wait(started)).artifacts.map((made) => made.id);
  return { id, run: String(started.id), inner, last };
}

function ofVisit(key: "id" | "run" | "inner" | "last"): Fixture {
  return async (scene) => (await scene.get(visited))[key];
}

function shareOf(execution: Fixture, audience: "members" | "anyone"): Fixture {
  return async (scene) =>
    (await scene.owner.trpc.shares.create.mutate({ execution_id: await scene.get(execution), audience })).id;
}

const visit = ofVisit("id");
const forAnyone = shareOf(ofVisit("run"), "anyone");
const forMembers = shareOf(ofVisit("run"), "members");

/** A public App is no more open to the team than a private one. */
const ITS_READERS: Access = { ...NOBODY, owner: 200, editor: 200 };
const ITS_OWNER: Access = { ...ITS_READERS, editor: 403 };

const RESULT = "GET /api/public/:token/runs/:id/artifacts/:artifact";
const SHARED = "GET /api/shares/:id/artifacts/:artifact";

export const rows: Rows = {
  "apps.get, of a public App": [ITS_READERS, { id: publicApp }],
  "publicLinks.get": [ITS_OWNER, { id: publicApp }],
  "publicLinks.setLimits": [ITS_OWNER, { id: publicApp, runs_per_day: 5 }],
  "publicLinks.replace": [ITS_OWNER, { id: publicApp }],
  "visits.form": [ANYONE, { token }],
  "visits.form, by the App's id": [everyone(404), { token: publicApp }],
  "visits.start": [ANYONE, { token }],
  "visits.get": [ANYONE, { token, id: visit }],
  "visits.get, by the run's id": [everyone(404), { token, id: ofVisit("run") }],
  "POST /api/public/:token/files": [ANYONE, { token, file }],
  "visits.previewFile": [ANYONE, { token, id: upload }],
  "visits.correctFile": [ANYONE, { token, id: upload, reading: { delimiter: ";" } }],
  [RESULT]: [ANYONE, { token, id: visit, artifact: ofVisit("last") }],
  [`${RESULT}, that is not final`]: [everyone(404), { token, id: visit, artifact: ofVisit("inner") }],
  "shares.list": [ITS_MAKER, { execution_id: run }],
  "shares.create": [ITS_MAKER, { artifact_id: artifact }],
  "shares.create, of a colleague's run": [NOBODY, { execution_id: colleaguesRun }],
  "shares.revoke": [ITS_MAKER, { id: forMembers }],
  "shares.open": [ANYONE, { id: forAnyone }],
  "shares.open, for members": [{ ...ANYONE, anonymous: 401 }, { id: forMembers }],
  "shares.trace": [
    { ...everyone(403), owner: 200, editor: 200, anonymous: 401 },
    { id: forAnyone, stage_id: "last" },
  ],
  [SHARED]: [ANYONE, { id: forAnyone, artifact: ofVisit("last") }],
  [`${SHARED}, of another run`]: [everyone(404), { id: forAnyone, artifact }],
};
