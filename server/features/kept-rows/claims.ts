import { randomUUID } from "node:crypto";
import { type RawBuilder, sql } from "kysely";
import { graphOf } from "../../../shared/app/graph.ts";
import { splitPath, WHOLE_STAGE } from "../../../shared/run/path.ts";
import { type Attempt, findStageAt, hasWritten, isRehearsal, type NewRun, type RunRow } from "../../kernel/index.ts";
import { type Db, inTransaction } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { appsView } from "../apps/index.ts";
import type { RowClaim } from "./tables.ts";

// A row belongs to the run whose insert of its key succeeds. Keys are always inserted in order, so of two runs that
// want the same ones, one only ever waits for the other.

const COLUMNS = sql`run_id, holder_uid, key_root, item, token, app_id, stage_uid, keys, is_owner`;

// A memory can grow by a million rows in one statement, and a join that was planned while it was small then takes
// hours. So each key is looked up by itself, through the index, whatever the statistics say.
const BY_INDEX = sql`set local enable_seqscan = off`;
const CLAIMED = sql`claim.app_id, claim.stage_uid, claimed.key`;

/** Something of the remembered row that has this App, stage and key, or null. */
function keptAs(value: string, place: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`(select ${sql.raw(value)} from kept_rows as kept where (kept.app_id, kept.stage_uid, kept.key) = (${place}))`;
}

/** Those of `keys`, each 32 hexadecimal digits, that are this stage's to pass on. A later pass gets the same. */
export async function claimRows({ stageRun, signal }: Attempt, keys: string[]): Promise<string[]> {
  const { run, row, stage, iteration, lease } = stageRun;
  const given = sql`unnest(string_to_array(${keys.join()}, ',')::uuid[]) as given (key)`;
  const token = randomUUID();
  const unknown = sql`${keptAs("token", sql`${run.app_id}, ${stage.uid}, given.key`)} is null`;
  let taken = sql`
    insert into kept_rows (app_id, stage_uid, key, token) select ${run.app_id}, ${stage.uid}, key, ${token}
    from ${given} order by key on conflict do nothing returning key`;
  if (isRehearsal(run)) {
    taken =
      iteration.frame || run.parent_run_id
        ? sql`
          insert into tried_rows (run_id, stage_uid, key) select ${run.root_run_id}, ${stage.uid}, key
          from ${given} where ${unknown} order by key on conflict do nothing returning key`
        : sql`select key from ${given} where ${unknown}`;
  }
  const asText = sql`translate(array_to_string(keys, ','), '-', '') as keys`;
  const claimed = await lease.transact(signal, async (trx) => {
    const { rows: earlier } = await sql<{ keys: string }>`
      select ${asText} from row_claims
      where (run_id, holder_uid, key_root) = (${run.id}, ${stage.uid}, ${row.key_root})
    `.execute(trx);
    if (earlier[0]) return earlier[0].keys;
    if (isRehearsal(run)) await BY_INDEX.execute(trx);
    const { rows } = await sql<{ keys: string }>`
      with taken as (${taken})
      insert into row_claims (${COLUMNS})
      select ${run.id}, ${stage.uid}, ${row.key_root}, ${WHOLE_STAGE}, ${token}, ${run.app_id}, ${stage.uid},
        array(select key from taken), ${!isRehearsal(run)}
      returning ${asText}
    `.execute(trx);
    return rows[0]?.keys;
  });
  return claimed ? claimed.split(",") : [];
}

/**
 * A run that did not complete gives its rows back. A child run that wrote nothing has only handed its rows up, so its
 * parent's end decides.
 */
export async function settleClaims(trx: Db, run: RunRow): Promise<void> {
  const { id, parent_run_id, parent_stage_id, parent_item } = run;
  if (isRehearsal(run)) return;
  if (run.status === "completed" && parent_run_id === null) return;
  const any = await trx.selectFrom("row_claims").select("token").where("run_id", "=", id).limit(1).executeTakeFirst();
  if (!any) return;
  if (run.status !== "completed") {
    await BY_INDEX.execute(trx);
    await sql`
      delete from kept_rows where ctid = any(array(
        select ${keptAs("case when kept.token = claim.token then kept.ctid end", CLAIMED)}
        from row_claims as claim, unnest(claim.keys) as claimed (key) where run_id = ${id} and is_owner
      ))
    `.execute(trx);
    await sql`set local enable_seqscan to default`.execute(trx);
    return;
  }
  if (parent_run_id === null || parent_stage_id === null || (await hasWritten(trx, id))) return;
  const holder = await findStageAt(trx, parent_run_id, parent_stage_id);
  if (!holder) return;
  await sql`
    insert into row_claims (${COLUMNS})
    select ${parent_run_id}, ${holder.stage_uid}, ${holder.key_root}, ${parent_item ?? WHOLE_STAGE}, token, app_id,
      stage_uid, keys, is_owner
    from row_claims where run_id = ${id} on conflict do nothing
  `.execute(trx);
}

/** Whether a stage's result rests on rows that were given back, and that another run has taken since. */
export function hasLostRows(db: Db, runId: string, stageUid: string): Promise<boolean> {
  return inTransaction(db, async (trx) => {
    await BY_INDEX.execute(trx);
    const { rows } = await sql`
      select from row_claims as claim, unnest(claim.keys) as claimed (key)
      where run_id = ${runId} and holder_uid = ${stageUid} and ${keptAs("token", CLAIMED)} <> claim.token limit 1
    `.execute(trx);
    return rows.length > 0;
  });
}

type Holder = Pick<RowClaim, "holder_uid" | "key_root" | "item">;

/** Gives a re-run the claims of the results that it reuses, and claims again the rows that were given back. */
export async function inheritClaims(
  trx: Db,
  run: Pick<NewRun, "id" | "prior_run_id" | "definition" | "seeds">,
): Promise<void> {
  // A claim's rows are given back together, so its first speaks for all.
  const first = keptAs("token", sql`claim.app_id, claim.stage_uid, claim.keys[1]`);
  const { rows } = await sql<Holder & { token: string; is_held: boolean }>`
    select holder_uid, key_root, item, token, coalesce(${first} = claim.token, false) as is_held
    from row_claims as claim where run_id = ${run.prior_run_id}
  `.execute(trx);
  const isReused = rows.length > 0 ? reusedIn(run) : () => false;
  // A new token, so that a second re-run of the same run sees that this one has the rows.
  const tokens = new Map(rows.map(({ token, is_held }) => [token, is_held ? token : randomUUID()]));
  const kept = rows.filter(isReused).map((claim) => ({ ...claim, next: tokens.get(claim.token) }));
  if (kept.length === 0) return;
  const { rows: outcome } = await sql<{ is_whole: boolean }>`
    with copied as (
      insert into row_claims (${COLUMNS})
      select ${run.id}, holder_uid, key_root, item, next, app_id, stage_uid, keys, not is_held
      from json_to_recordset(${JSON.stringify(kept)})
        as given (holder_uid text, key_root text, item integer, token uuid, next uuid, is_held boolean)
      join row_claims using (holder_uid, key_root, item, token) where run_id = ${run.prior_run_id}
      returning *
    ),
    wanted as (
      select distinct app_id, stage_uid, unnest(keys) as key, token from copied
      where is_owner and app_id in (select id from ${appsView})
    ),
    taken as (
      insert into kept_rows (app_id, stage_uid, key, token) select * from wanted order by app_id, stage_uid, key
      on conflict do nothing returning key
    )
    select (select count(*) from taken) = (select count(*) from wanted) as is_whole
  `.execute(trx);
  if (!outcome[0]?.is_whole)
    throw new Refusal("conflict", "Another run has just taken some of the new rows that this one had. Try again.");
}

function reusedIn({ definition, seeds }: Pick<NewRun, "definition" | "seeds">): (holder: Holder) => boolean {
  const reused = new Set<string>();
  for (const [path, { settled, keyRoot, units = [] }] of seeds) {
    const result = `${graphOf(definition).byId.get(splitPath(path).id)?.uid} ${keyRoot}`;
    if (settled?.status === "reused") reused.add(result);
    for (const { item, status } of units) if (status === "completed") reused.add(`${result} ${item}`);
  }
  return ({ holder_uid, key_root, item }) =>
    reused.has(`${holder_uid} ${key_root}`) || reused.has(`${holder_uid} ${key_root} ${item}`);
}
