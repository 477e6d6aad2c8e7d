import type { Runner } from "../../../kernel/testing/runner.ts";

type Keys = Record<string, unknown>;

/** An empty table with the key `email`, a `name` and a number `score`. */
export async function createLeads(runner: Runner): Promise<string> {
  const columns = ["email", "name", { name: "score", type: "number" }];
  return (await runner.call("POST", "/api/tables", { name: "Leads", columns, key: ["email"] })).id;
}

function storeStage(id: string, tool: string, args: Keys, keys: Keys) {
  return { id, stage_type: "tool", tool, arguments: args, artifact_defs: [{ id: "out", format: "json" }], ...keys };
}

export function find(id: string, table: string, args: Keys = {}, keys: Keys = {}) {
  return storeStage(id, "store_find", { table, ...args }, keys);
}

export function upsert(id: string, table: string, rows: unknown, keys: Keys = {}) {
  return storeStage(id, "store_upsert", { table, rows }, keys);
}

export function remove(id: string, table: string, condition: string, keys: Keys = {}) {
  return storeStage(id, "store_delete", { table, condition }, keys);
}
