import { sql } from "kysely";
import { stringifyJson } from "../../../shared/json.ts";
import { type Db, inBatches } from "../../platform/db/index.ts";
import type { EffectRow } from "../tables.ts";

type Place = Pick<EffectRow, "run_id" | "stage_id">;

/** Gives a stage of a re-run the writes that it made in the run before, with their memos. */
export async function inheritWrites(db: Db, place: Place, effects: EffectRow[]): Promise<void> {
  const [prior] = effects;
  if (!prior) return;
  const copies = effects.map((effect) => ({
    ...effect,
    ...place,
    arguments: stringifyJson(effect.arguments),
    result: stringifyJson(effect.result),
    inherited: true,
    attempt: 0,
  }));
  await inBatches(copies, (rows) => db.insertInto("run_effects").values(rows).execute());
  await sql`
    insert into run_write_memos (run_id, stage_id, item, position, key, attempt, memo)
    select ${place.run_id}, ${place.stage_id}, item, position, key, 0, memo from run_write_memos
    where run_id = ${prior.run_id} and stage_id = ${prior.stage_id}
      and item = any(${[...new Set(effects.map(({ item }) => item))]}::integer[])
  `.execute(db);
}

interface Move {
  from: number;
  to: number;
  keys: string[];
}

/** A re-run's list may have the same items in other places. Says where the inherited writes of each belong now. */
export async function findMovedItems(
  db: Db,
  place: Place,
  { unfinished, total }: { unfinished: number[]; total: number },
  fingerprintOf: (item: number) => string,
): Promise<Move[]> {
  const made = await db
    .selectFrom("run_effects")
    .select(["item", "item_fingerprint", sql<string[]>`array_agg(key)`.as("keys")])
    .where((eb) => eb.and(place))
    .where("attempt", "=", 0)
    .where("item_fingerprint", "is not", null)
    .groupBy(["item", "item_fingerprint"])
    .orderBy("item")
    .execute();
  if (made.length === 0) return [];
  const isUnfinished = new Set(unfinished);
  const stays = ({ item, item_fingerprint }: (typeof made)[number]): boolean =>
    item < total && (!isUnfinished.has(item) || fingerprintOf(item) === item_fingerprint);
  const taken = new Set(made.filter(stays).map(({ item }) => item));
  const free = new Map<string | null, number[]>();
  for (const item of unfinished.filter((index) => !taken.has(index)).reverse()) {
    const alike = free.get(fingerprintOf(item)) ?? [];
    free.set(fingerprintOf(item), alike);
    alike.push(item);
  }
  return made.flatMap((writes) => {
    const to = stays(writes) ? undefined : free.get(writes.item_fingerprint)?.pop();
    return to === undefined ? [] : { from: writes.item, to, keys: writes.keys };
  });
}

export async function moveWrites(db: Db, place: Place, moves: Move[]): Promise<void> {
  const targets = new Map(moves.flatMap(({ to, keys }) => keys.map((key) => [key, to])));
  const items = moves.flatMap(({ from, to }) => [from, to]);
  const memos = await db
    .deleteFrom("run_write_memos")
    .where((eb) => eb.and(place))
    .where((eb) => eb("item", "=", eb.fn.any(eb.val(items))))
    .returningAll()
    .execute();
  const moved = memos.flatMap((row) => {
    const item = targets.get(row.key);
    return item === undefined ? [] : { ...row, item, memo: stringifyJson(row.memo) };
  });
  await inBatches(moved, (rows) => db.insertInto("run_write_memos").values(rows).execute());
  for (const { to, keys } of moves) {
    await db
      .updateTable("run_effects")
      .set({ item: to })
      .where("run_id", "=", place.run_id)
      .where((eb) => eb("key", "=", eb.fn.any(eb.val(keys))))
      .execute();
  }
}
