import { ADMINS, ANYONE, everyone, MEMBERS } from "../access.ts";
import { app } from "../fixtures.ts";
import type { Rows } from "../row.ts";

export const rows: Rows = {
  "GET /api/openapi.json": [ANYONE],
  "GET /api/app.schema.json": [ANYONE],
  "POST /mcp, without the headers of an MCP client": [{ ...everyone(406), anonymous: 401 }, {}],
  "SOCKET /": [MEMBERS],
  "workspace.health": [ANYONE],
  "workspace.capabilities": [MEMBERS],
  "workspace.status": [MEMBERS],
  "budgets.list": [ADMINS],
  "budgets.set": [ADMINS, { scope: "app", subject_id: app, limit_usd: 5 }],
  "variables.list": [MEMBERS],
  "variables.uses": [MEMBERS],
  "variables.replace": [ADMINS, { variables: { channel: "#sales" } }],
  "variables.set": [ADMINS, { name: "channel", value: "#support" }],
  "variables.remove": [{ ...ADMINS, admin: 404 }, { name: "absent" }],
  "retention.get": [ADMINS],
  "retention.set": [ADMINS, { run_days: 30 }],
};
