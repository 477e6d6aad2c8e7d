import { type RawBuilder, sql } from "kysely";
import { graphOf } from "../../../shared/app/graph.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { splitPath } from "../../../shared/run/path.ts";
import {
  type GateRouting,
  type GateRow,
  gatesView,
  type RunRow,
  runsView,
  setAnnounced,
  stageIdIn,
  takeReminders,
} from "../../kernel/index.ts";
import { type Db, sweep } from "../../platform/db/index.ts";
import { loadApp, peopleBehind, runDefinition } from "../apps/index.ts";
import { notify, retractNotices } from "../notices/index.ts";
import { requireRun } from "../runs/index.ts";
import type { Reviewers } from "./routing.ts";

// The gates of one stage under one root run are a list, of which a person has one notice however many items wait.
// A notice holds nothing of the run's data, since it may be read by someone whom the review has left since.

interface List {
  root_run_id: string;
  app_id: string;
  stage: string;
}

export interface Move extends Reviewers {
  /** As it was before. */
  gate: GateRow;
  pass: GateRouting["passes"][number] | undefined;
  /** It has just been left with nobody. */
  isStranded: boolean;
}

const LIST_COLUMNS = ["gates.root_run_id", "runs.app_id", stageIdIn("gates.stage_id").as("stage")] as const;

function topicOf({ root_run_id, app_id, stage }: List): string {
  return `review:${root_run_id}:${app_id}:${stage}`;
}

function listOf({ root_run_id, app_id }: RunRow, { stage_id }: GateRow): List {
  return { root_run_id, app_id, stage: splitPath(stage_id).id };
}

function isIn({ root_run_id, app_id, stage }: List): RawBuilder<boolean> {
  return sql`gates.root_run_id = ${root_run_id} and ${stageIdIn("gates.stage_id")} = ${stage}
    and exists (select from ${runsView} where runs.id = gates.run_id and app_id = ${app_id})`;
}

/** The names of the App that was started, and of the review. */
async function namesOf(db: Db, run: RunRow, { stage }: List): Promise<{ app: string; review: string }> {
  const { name } = await loadApp(db, run.app_lineage[0] ?? run.app_id);
  return { app: name, review: stageName(graphOf(await runDefinition(db, run)).byId.get(stage) ?? { id: stage }) };
}

function tell(
  db: Db,
  list: List,
  user_id: string,
  gate: GateRow,
  text: { title: string; body: string },
): Promise<void> {
  const path = `/inbox/${gate.run_id}/${gate.id}`;
  return notify(db, { user_id, app_id: list.app_id, topic: topicOf(list), kind: "review", path, ...text });
}

/** Tells those whom a review has come to, unless they only joined its group, and a runner whose review has nobody. */
export async function announceMoves(trx: Db, run: RunRow, moves: Move[]): Promise<void> {
  if (run.is_test) return;
  const lists = new Map(moves.map(({ gate }) => [splitPath(gate.stage_id).id, listOf(run, gate)]));
  for (const list of lists.values()) {
    const own = moves.filter(({ gate }) => splitPath(gate.stage_id).id === list.stage);
    const hasLost = ({ gate, reviewer_ids, stand_in }: Move): boolean =>
      gate.stand_in !== stand_in || gate.reviewer_ids.some((id) => !reviewer_ids.includes(id));
    if (own.some((move) => move.gate.is_announced && hasLost(move))) await retractSpent(trx, list);
    const told = own.map((move) => ({ move, people: toBeTold(run, move) })).filter(({ people }) => people.length > 0);
    if (told.length === 0) continue;
    const names = await namesOf(trx, run, list);
    const firsts = new Map(told.toReversed().flatMap(({ move, people }) => people.map((id) => [id, move] as const)));
    for (const [id, move] of [...firsts].sort(([a], [b]) => a.localeCompare(b)))
      await tell(trx, list, id, move.gate, moveInWords(move, names));
    await setAnnounced(
      trx,
      told.map(({ move }) => move.gate.id),
      true,
    );
  }
}

function toBeTold({ runner_id }: RunRow, { gate, reviewer_ids, stand_in, pass, isStranded }: Move): string[] {
  if (isStranded) return [runner_id];
  return pass || stand_in ? reviewer_ids.filter((id) => !gate.reviewer_ids.includes(id)) : [];
}

function moveInWords(
  { pass, stand_in }: Move,
  { app, review }: { app: string; review: string },
): { title: string; body: string } {
  if (stand_in === "nobody") {
    const body = `“${review}” has no reviewer left, and you may not review your own run. Open it to pass it on.`;
    return { title: `${app} waits for a review that nobody can answer`, body };
  }
  const title = `${app} needs your review`;
  if (pass?.by) return { title, body: `${pass.by} passed “${review}” on to you.` };
  if (pass) return { title, body: `“${review}” was not answered in time, so it was passed on to you.` };
  const cause =
    stand_in === "heir" ? "You stand in for a reviewer who was removed" : "None of its reviewers can answer";
  return { title, body: `${cause}, so “${review}” waits for you.` };
}

/** One that is overdue after a stop is sent once, and the next comes a whole interval later. */
export async function sendReminders(db: Db): Promise<void> {
  const isDue = sql<boolean>`gates.status = 'pending' and remind_at <= now()`;
  const lists = await listsWhere(db, isDue);
  await sweep(lists, (list) =>
    db.transaction().execute(async (trx) => {
      const { rows } = await sql<{ is_mine: boolean }>`
        select pg_try_advisory_xact_lock(hashtextextended(${topicOf(list)}, 0)) as is_mine`.execute(trx);
      if (!rows[0]?.is_mine) return;
      const stillDue = sql<boolean>`${isIn(list)} and exists (select from ${gatesView} where ${isDue} and ${isIn(list)})`;
      await remind(trx, list, await takeReminders(trx, stillDue));
    }),
  );
}

async function remind(trx: Db, list: List, gates: GateRow[]): Promise<void> {
  const [any] = gates;
  if (!any) return;
  const waiting = new Map<string, { oldest: GateRow; count: number }>();
  for (const gate of gates.toSorted((a, b) => a.created_at.getTime() - b.created_at.getTime())) {
    for (const id of gate.reviewer_ids) {
      const { oldest = gate, count = 0 } = waiting.get(id) ?? {};
      waiting.set(id, { oldest, count: count + 1 });
    }
  }
  const { app, review } = await namesOf(trx, await requireRun(trx, any.run_id), list);
  // A notice that joined an unread one would not be emailed.
  if (waiting.size > 0) await retractNotices(trx, topicOf(list), list.app_id);
  for (const [id, { oldest, count }] of [...waiting].sort(([a], [b]) => a.localeCompare(b))) {
    const what = count > 1 ? `${count} items of “${review}” wait for you. The first has` : `“${review}” has`;
    const limit = oldest.expires_at ? ` It fails in ${span(oldest.expires_at.getTime() - Date.now())}.` : "";
    const body = `${what} waited for ${span(Date.now() - oldest.created_at.getTime())}.${limit}`;
    await tell(trx, list, id, oldest, { title: `Reminder: ${app} needs your review`, body });
  }
}

/** Takes back the notices of gates that have closed. */
export async function retractAnswered(db: Db): Promise<void> {
  const isClosed = sql<boolean>`gates.status <> 'pending' and is_announced`;
  await sweep(await listsWhere(db, isClosed), (list) =>
    db.transaction().execute(async (trx) => {
      const closed = await trx.selectFrom(gatesView).select("id").where(isClosed).where(isIn(list)).execute();
      const ids = closed.map(({ id }) => id);
      await setAnnounced(trx, ids, false);
      await retractSpent(trx, list);
    }),
  );
}

/** A list's notice stays with those for whom something that was announced still waits. */
async function retractSpent(trx: Db, list: List): Promise<void> {
  const { rows } = await sql<{ id: string }>`
    select distinct unnest(coalesce(nullif(reviewer_ids, '{}'), array[runner_id])) as id
    from ${gatesView} join ${runsView} on runs.id = gates.run_id
    where gates.status = 'pending' and is_announced and ${isIn(list)}
  `.execute(trx);
  const kept = await withPeopleBehind(
    trx,
    rows.map(({ id }) => id),
  );
  await retractNotices(trx, topicOf(list), list.app_id, kept);
}

function listsWhere(db: Db, which: RawBuilder<boolean>): Promise<List[]> {
  const lists = db.selectFrom(gatesView).innerJoin(runsView, "runs.id", "gates.run_id").select(LIST_COLUMNS);
  return lists.distinct().where(which).execute();
}

export async function withPeopleBehind(db: Db, ids: string[]): Promise<string[]> {
  const people: string[] = [];
  for (const id of ids) people.push(...(await peopleBehind(db, id)));
  return people;
}

function span(ms: number): string {
  const minutes = Math.max(1, Math.round(ms / 60_000));
  const [unit, size] = minutes >= 2880 ? ["day", 1440] : minutes >= 120 ? ["hour", 60] : ["minute", 1];
  return new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long" }).format(Math.round(minutes / size));
}
