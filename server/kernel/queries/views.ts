import { type Db, view } from "../../platform/db/index.ts";
import type { RunRow } from "../tables.ts";

// biome-ignore format: a list of names
export const runsView = view("runs", [
  "id", "app_id", "app_version", "runner_id", "trigger", "status", "input", "title", "files", "is_test", "dry_run",
  "is_public", "connects", "inherited_from", "is_restored", "max_items", "time_limit_ms", "error", "left_out", "usage", "prior_run_id",
  "parent_run_id", "parent_stage_id", "parent_item", "parent_key", "root_run_id", "app_lineage", "fed_by",
  "idempotency_key", "request_hash", "callback_secret", "approve_writes", "counted_usage", "created_at", "ended_at",
  "automation_id", "started_by",
  "shared_grants", "vars",
]);

// biome-ignore format: a list of names
export const stagesView = view("run_stages", [
  "run_id", "stage_id", "stage_uid", "position", "status", "produced", "pinned", "reuse_key", "uses", "items", "usage",
  "error", "response", "started_at", "duration_ms",
]);

// biome-ignore format: a list of names
export const gatesView = view("gates", [
  "id", "run_id", "root_run_id", "stage_id", "item", "name", "kind", "status", "message", "call", "reviewer_ids",
  "response", "decided_by", "created_at", "expires_at", "closed_at", "routing", "stand_in", "route_at", "remind_at",
  "is_announced",
]);

// biome-ignore format: a list of names
export const artifactsView = view("artifacts", [
  "id", "run_id", "stage_id", "item", "def_id", "def_uid", "role", "revision_of", "gate_id", "format", "name", "mime",
  "size", "rows", "blob_hash", "languages", "created_at",
]);

export function findRun(db: Db, id: string): Promise<RunRow | undefined> {
  return db.selectFrom("runs").selectAll().where("id", "=", id).executeTakeFirst();
}
