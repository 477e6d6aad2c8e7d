import { type ColumnType, sql } from "kysely";
import { isExactNumber, keysOf, sameJson, stringifyJson } from "../../../shared/json.ts";
import type { AuditDetail } from "../../../shared/team/audit.ts";
import {
  missingVariables,
  noSuchVariable,
  readsAny,
  VARIABLE_LIMITS,
  type VariableReads,
  type Variables,
  type VariableValue,
} from "../../../shared/variables.ts";
import { type Db, inTransaction } from "../../platform/db/index.ts";
import { type Actor, invalidAt, Refusal, type Services } from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/index.ts";

declare module "../../platform/db/database.ts" {
  interface Database {
    variables: { name: string; value: ColumnType<VariableValue, string, string> };
  }
}

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** In the transaction that adds, changes or removes any. */
    onVariablesChanged?(trx: Db): Promise<unknown>;
  }
}

export async function readVariables(db: Db): Promise<Variables> {
  const rows = await db.selectFrom("variables").selectAll().orderBy("name").execute();
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

/** The variables as one decision or one run has them. Nothing is read until they are asked for, and then only once. */
export type VariableSource = () => Promise<Variables>;

/** Those that a run has `kept` come before the workspace's. */
export function variableSource(db: Db, kept: Variables | null = null): VariableSource {
  let read: Promise<Variables> | undefined;
  return () => (read ??= readVariables(db).then((now) => ({ ...now, ...kept })));
}

/** For something that reads none, it costs no statement. `path` is the key of the request to blame for a missing one. */
export async function requireVariables(source: VariableSource, reads: VariableReads, path: string): Promise<Variables> {
  const variables = readsAny(reads) ? await source() : {};
  const [missing] = missingVariables(variables, reads);
  if (missing === undefined) return variables;
  throw invalidAt(path, `${noSuchVariable(missing, variables)} ${WHO_ADDS}`);
}

export const WHO_ADDS = "An admin can add it in Settings → Variables.";

/** The one way to change them, for an admin. Changes take turns, so `change` sees what it replaces. */
export function changeVariables(
  { db, actor, features }: Pick<Services, "db" | "features"> & { actor: Actor },
  change: (before: Variables) => Variables,
): Promise<Variables> {
  return inTransaction(db, async (trx) => {
    await sql`lock table variables in exclusive mode`.execute(trx);
    const before = await readVariables(trx);
    const after = change(before);
    if (Object.keys(after).length > VARIABLE_LIMITS.count)
      throw new Refusal("invalid", `A workspace has up to ${VARIABLE_LIMITS.count} variables.`);
    const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
    const changed = keysOf(before, after).filter((name) => !sameJson(was.get(name), is.get(name)));
    if (changed.length === 0) return before;

    await trx.deleteFrom("variables").where(sql<boolean>`name = any(${changed})`).execute();
    const rows = changed.filter((name) => is.has(name)).map((name) => ({ name, value: stringifyJson(is.get(name)) }));
    if (rows.length > 0) await trx.insertInto("variables").values(rows).execute();
    const changes = changed.map((name) => [name, { from: asAudited(was.get(name)), to: asAudited(is.get(name)) }]);
    await recordAudit(trx, { actor, action: "settings.variables_changed", changes: Object.fromEntries(changes) });
    for (const feature of features) await feature.onVariablesChanged?.(trx);
    return readVariables(trx);
  });
}

function asAudited(value: VariableValue | undefined): AuditDetail[string] {
  return isExactNumber(value) ? value.digits : (value ?? null);
}
