import { ADMINS, ANYONE, MEMBERS } from "../access.ts";
import type { Rows } from "../row.ts";

export const rows: Rows = {
  "operations.status": [ADMINS],
  "operations.lostKeys": [MEMBERS],
  "GET /api/ready": [ANYONE],
  "GET /api/metrics": [ADMINS],
};
