import { type Access, APP_EDITORS, APP_READERS, ITS_MAKER, MEMBERS, NOBODY } from "../access.ts";
import { app, artifact, colleaguesArtifact, colleaguesRun, run, testRun } from "../fixtures.ts";
import type { Rows } from "../row.ts";

/** Status, time and cost, without the run's data. */
const IN_OUTLINE: Access = { ...NOBODY, owner: 200, editor: 200 };

export const rows: Rows = {
  "runs.start": [APP_READERS, { app_id: app }],
  "runs.start, of the draft": [APP_EDITORS, { app_id: app, is_test: true }],
  "runs.start, again": [ITS_MAKER, { app_id: app, prior_execution_id: run }],
  "runs.start, again, of a colleague's run": [NOBODY, { app_id: app, prior_execution_id: colleaguesRun }],
  "runs.list": [MEMBERS, {}],
  "runs.list, of one App": [APP_READERS, { app_id: app }],
  "runs.list, by text": [MEMBERS, { q: "own-data" }],
  "runs.latest": [MEMBERS],
  "runs.starters": [MEMBERS, {}],
  "runs.stats": [APP_READERS, { app_id: app }],
  "runs.lastInput": [APP_READERS, { app_id: app, version: 1 }],
  "runs.get": [IN_OUTLINE, { id: run }],
  "runs.get, of a colleague's failed run": [IN_OUTLINE, { id: colleaguesRun }],
  "runs.get, of a test run": [ITS_MAKER, { id: testRun }],
  "runs.definition": [ITS_MAKER, { id: run }],
  "runs.inputOf": [ITS_MAKER, { id: run }],
  "runs.inputOf, of a colleague's run": [NOBODY, { id: colleaguesRun }],
  "runs.app": [ITS_MAKER, { id: run }],
  "runs.cancel": [ITS_MAKER, { id: run }],
  "runs.cancel, of a colleague's run": [NOBODY, { id: colleaguesRun }],
  "runs.goOn, where nothing waits": [
    { ...NOBODY, owner: 409 },
    { id: run, stage_id: "check" },
  ],
  "runs.goOn, of a colleague's run": [NOBODY, { id: colleaguesRun, stage_id: "check" }],
  "runs.artifacts": [ITS_MAKER, { id: run }],
  "runs.artifacts, of a colleague's run": [NOBODY, { id: colleaguesRun }],
  "runs.effects": [ITS_MAKER, { id: run }],
  "runs.stageInputs": [ITS_MAKER, { id: run, stage_id: "check" }],
  "runs.previewRerun": [ITS_MAKER, { id: run }],
  "GET /api/artifacts/:id/download": [ITS_MAKER, { id: artifact }],
  "GET /api/artifacts/:id/download, of a colleague's run": [NOBODY, { id: colleaguesArtifact }],
  "GET /api/app-executions/:id/stream": [ITS_MAKER, { id: run }],
  "GET /api/app-executions/:id/stream, of a colleague's run": [NOBODY, { id: colleaguesRun }],
  "SOCKET /lists": [MEMBERS],
  "SOCKET /runs watch unwatch": [ITS_MAKER, { run_id: run, after: 0 }],
  "SOCKET /runs watch, of a colleague's run": [NOBODY, { run_id: colleaguesRun, after: 0 }],
};
