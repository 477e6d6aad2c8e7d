import { APP_EDITORS, APP_OWNER, APP_READERS, MEMBERS } from "../access.ts";
import { app, definition } from "../fixtures.ts";
import type { Rows } from "../row.ts";

export const rows: Rows = {
  "apps.list": [MEMBERS, {}],
  "apps.create": [MEMBERS, { definition: { name: "Empty", stages: [] } }],
  "apps.import": [MEMBERS, { definition: { name: "Empty", stages: [] } }],
  "apps.check": [MEMBERS, { definition: { name: "Empty", stages: [] } }],
  "GET /api/apps/:id/export": [APP_READERS, { id: app }],
  "apps.get": [APP_READERS, { id: app }],
  "apps.update": [APP_EDITORS, { id: app, definition }],
  "apps.archive": [APP_OWNER, { id: app }],
  "apps.restore": [APP_OWNER, { id: app }],
  "apps.setAccess": [APP_OWNER, { id: app, run_role: "admins" }],
  "apps.checkAccess": [APP_OWNER, { id: app, run_role: "admins" }],
  "apps.gaps": [APP_EDITORS, { id: app }],
  "templates.list": [MEMBERS],
  "templates.publish": [APP_OWNER, { id: app }],
  "templates.unpublish": [APP_OWNER, { id: app }],
  "templates.fork": [MEMBERS, { id: "plain-english-explainer" }],
  "templates.sample": [MEMBERS, { id: "plain-english-explainer" }],
};
