import { APP_EDITORS, APP_READERS, ITS_MAKER, MEMBERS, NOBODY } from "../access.ts";
import { app, colleaguesRun, pin, run } from "../fixtures.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";

function stageUid(index: number): Fixture {
  return async (scene) => (await scene.as("owner").call("GET", `/api/apps/${await scene.get(app)}`)).stages[index].uid;
}

export const rows: Rows = {
  "trials.underWay": [MEMBERS],
  "trials.last": [APP_EDITORS, { app_id: app }],
  "trials.table": [APP_EDITORS, { app_id: app, uid: pin }],
  "trials.goal": [APP_EDITORS, { app_id: app, stage_uid: stageUid(2) }],
  "trials.conversion": [APP_EDITORS, { app_id: app, stage_uid: stageUid(3) }],
  "keptRows.count": [APP_EDITORS, { app_id: app, stage_uid: stageUid(0) }],
  "keptRows.forget": [APP_EDITORS, { app_id: app, stage_uid: stageUid(0) }],
  "pins.list": [APP_READERS, { app_id: app }],
  "pins.set": [ITS_MAKER, { id: run, stage_id: "copy" }],
  "pins.set, from a colleague's run": [NOBODY, { id: colleaguesRun, stage_id: "copy" }],
  "pins.remove": [APP_READERS, { app_id: app, stage_uid: stageUid(0) }],
  "GET /api/apps/:id/pins/:stage_uid/:def_uid/download": [ITS_MAKER, { id: app, stage_uid: stageUid(0), def_uid: pin }],
};
