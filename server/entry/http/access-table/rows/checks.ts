import { APP_EDITORS, APP_READERS, ITS_MAKER, NOBODY } from "../access.ts";
import { colleaguesRun, definition, run } from "../fixtures.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";

/** An App of its own, since a saved example shows its inputs to the App's editors. */
const app: Fixture = async (scene) => {
  const examples = [{ uid: "blank", id: "blank" }];
  const { id } = await scene.as("owner").call("POST", "/api/apps", { ...(await scene.get(definition)), examples });
  await scene.owner.trpc.apps.setAccess.mutate({
    id,
    visibility: scene.visibility,
    editors: [scene.editor.actor.email],
  });
  return id;
};

const ended: Fixture = async (scene) => (await scene.as("owner").run(await scene.get(app))).id;

const checkRun: Fixture = async (scene) =>
  (await scene.owner.trpc.checks.run.mutate({ id: await scene.get(app), wait: 30 })).id;

const save: Fixture = async (scene) =>
  (await scene.owner.trpc.examples.save.mutate({ execution_id: await scene.get(ended), name: "Kept" })).id;

const ITS_EDITORS = { ...NOBODY, owner: 200, editor: 200 };

export const rows: Rows = {
  "checks.run": [APP_READERS, { id: app }],
  "checks.run, of the draft": [APP_EDITORS, { id: app, version: "draft" }],
  "checks.run, with the draft's examples": [APP_EDITORS, { id: app, examples_from: "draft" }],
  "checks.get": [ITS_MAKER, { id: checkRun }],
  "checks.cancel": [ITS_MAKER, { id: checkRun }],
  "checks.latest": [APP_READERS, { id: app, version: 1 }],
  "checks.latest, of the draft": [APP_EDITORS, { id: app, version: "draft" }],
  "checks.summaries": [APP_READERS, { id: app }],
  "checks.outputs": [ITS_MAKER, { id: run }],
  "examples.save": [ITS_MAKER, { execution_id: ended, name: "Kept" }],
  "examples.save, from a colleague's run": [NOBODY, { execution_id: colleaguesRun, name: "Kept" }],
  "examples.saved": [APP_EDITORS, { app_id: app }],
  "examples.audience": [APP_EDITORS, { app_id: app }],
  "examples.update": [ITS_EDITORS, { id: save, name: "Renamed", checks: [] }],
  "examples.remove": [ITS_EDITORS, { id: save }],
  "examples.choices": [APP_READERS, { app_id: app, version: 1 }],
  "examples.fill": [APP_READERS, { app_id: app, version: 1, uid: "blank" }],
  "examples.fill, with a saved example": [ITS_EDITORS, { app_id: app, version: 1, uid: save }],
  "examples.fromForm": [APP_EDITORS, { app_id: app, input: {} }],
};
