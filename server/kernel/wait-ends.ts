import { createHmac, timingSafeEqual } from "node:crypto";
import { type RawBuilder, sql } from "kysely";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { framesOf } from "../../shared/app/frames.ts";
import type { Stage } from "../../shared/app/stage.ts";
import { itemAt, type Path, parsePath, pathIn, pathOf, splitPath, stepsTo } from "../../shared/run/path.ts";
import { isSettled } from "../../shared/run/plan.ts";
import { type Db, inTransaction } from "../platform/db/index.ts";
import { lockRun } from "./close-gates.ts";
import type { RunHooks } from "./end-run.ts";
import { findRun } from "./queries/views.ts";
import { signal } from "./signals.ts";
import type { RunRow, StageRow, WaitEndRow } from "./tables.ts";

// A wait stage is ended from outside by a row in `wait_ends` and a signal. The row may come before the wait begins.

export const CALLBACKS = "/api/callbacks";

const SUBJECT = "wait:";

export function waitSubject(path: Path): string {
  return SUBJECT + path;
}

/** Nothing is stored for an address: it says which wait it is of, and is signed with the run's secret. */
export function callbackAddress(origin: string, run: RunRow, definition: AppDefinition, path: Path): string {
  const { iteration, id } = splitPath(path);
  const numbers = [
    definition.stages.findIndex((stage) => stage.id === id),
    ...stepsTo(iteration).map(({ number }) => number),
  ];
  return `${origin}${CALLBACKS}/${run.id}.${numbers.join("-")}.${signatureOf(run, path)}`;
}

/** Any run's, since a child run may be handed its parent's. A preview may have cut the signature short. */
const SIGNED = /(run_[\w-]+\.\d+(?:-\d+)*\.)[\w-]+/g;

/** For what is shown to anyone but the runner: whoever has a callback's address can end the wait. */
export function withoutCallbackAddresses<T>(value: T): T {
  const text = JSON.stringify(value);
  const hidden = text.replace(SIGNED, "$1hidden");
  return hidden === text ? value : JSON.parse(hidden);
}

/** A column for a query of `runsView`. A run also sleeps while its child runs do. */
export const IS_ASLEEP: RawBuilder<boolean> = sql`case when runs.status = 'running' then (
  with recursive kin (id) as (
    select runs.id
    union all select child.id from runs as child join kin on child.parent_run_id = kin.id where child.ended_at is null
  )
  select bool_or(exists (select from waits where run_id = kin.id and ${sql.lit(SUBJECT)} || path = any(subjects)))
    and not bool_or(exists (select from run_stages where run_id = kin.id and status = 'running'))
  from kin
) is true else false end`;

function signatureOf({ callback_secret }: RunRow, path: Path): string {
  return createHmac("sha256", callback_secret ?? "")
    .update(path)
    .digest("base64url")
    .slice(0, 24);
}

export interface Callback {
  run: RunRow;
  stage: Stage;
  path: Path;
}

export async function findCallback(db: Db, hooks: RunHooks, token: string): Promise<Callback | undefined> {
  const [, runId, place = "", signature = ""] = /^([\w-]+)\.(\d+(?:-\d+)*)\.([\w-]{24})$/.exec(token) ?? [];
  const run = runId === undefined ? undefined : await findRun(db, runId);
  if (!run?.callback_secret) return undefined;
  const definition = await hooks.definitionOf(db, run);
  const [position = -1, ...numbers] = place.split("-").map(Number);
  const stage = definition.stages[position];
  const frames = stage ? framesOf(definition).around(stage).toReversed() : [];
  if (!stage || frames.length !== numbers.length) return undefined;
  const path = pathIn(frames.map(({ id }, depth) => pathOf(id, numbers[depth])).join("/"), stage.id);
  return timingSafeEqual(Buffer.from(signature), Buffer.from(signatureOf(run, path)))
    ? { run, stage, path }
    : undefined;
}

/** Whether a call would still be taken: its wait has not ended or been passed by, nor has its run, loop or item. */
export async function isCallbackOpen(db: Db, { run, path }: Callback): Promise<boolean> {
  const steps = stepsTo(splitPath(path).iteration);
  const frames = steps.map((step) => parsePath(step.path).stagePath);
  const { rows } = await sql<Pick<StageRow, "status">>`
    select 'completed' as status from runs where id = ${run.id} and ended_at is not null
    union all select 'completed' from wait_ends where (run_id, path) = (${run.id}, ${path})
    union all select status from run_stages where (run_id, stage_id) = (${run.id}, ${path})
    union all select status from run_frame_stages where run_id = ${run.id} and stage_id = any(${[path, ...frames]})
    union all select status from run_units where run_id = ${run.id} and (stage_id, item) in (
      select * from unnest(${frames}::text[], ${steps.map(({ number }) => number)}::integer[])
    )
  `.execute(db);
  return !rows.some(({ status }) => isSettled({ status }) || status === "cancelled");
}

/** `event` is the call's body, as JSON. False when the callback is no longer open. */
export function receiveCallback(db: Db, callback: Callback, event: string): Promise<boolean> {
  return inTransaction(db, async (trx) => {
    await lockRun(trx, callback.run.id);
    if (!(await isCallbackOpen(trx, callback))) return false;
    return (await endWaits(trx, callback.run.id, [callback.path], { cause: "callback", decided_by: null, event })) > 0;
  });
}

/** Ends a wait stage's waits that are under way: all, or those of one iteration or one item. Returns how many. */
export function goOnNow(
  db: Db,
  runId: string,
  which: { stage_id: string; iteration?: Path; item?: number },
  decidedBy: string,
): Promise<number> {
  return inTransaction(db, async (trx) => {
    await lockRun(trx, runId);
    const waits = await trx.selectFrom("waits").select(["path", "subjects"]).where("run_id", "=", runId).execute();
    const paths = waits.flatMap(({ path, subjects }) => {
      const { stagePath, item } = parsePath(path);
      const { iteration, id } = splitPath(stagePath);
      const isMeant =
        id === which.stage_id &&
        iteration === (which.iteration ?? iteration) &&
        itemAt(stagePath, item) === (which.item ?? itemAt(stagePath, item));
      return isMeant && subjects.includes(waitSubject(path)) ? path : [];
    });
    return endWaits(trx, runId, paths, { cause: "person", decided_by: decidedBy, event: null });
  });
}

type WaitEnd = Omit<WaitEndRow, "run_id" | "path">;

async function endWaits(trx: Db, runId: string, paths: Path[], end: WaitEnd): Promise<number> {
  const ended = await storeWaitEnds(trx, runId, paths, end);
  if (ended.length > 0) await signal(trx, runId, ended.map(waitSubject));
  return ended.length;
}

/** Returns the paths that had no end yet. */
export async function storeWaitEnds(
  db: Db,
  runId: string,
  paths: Path[],
  { cause, decided_by, event }: WaitEnd,
): Promise<Path[]> {
  const { rows } = await sql<{ path: Path }>`
    insert into wait_ends (run_id, path, cause, decided_by, event)
    select ${runId}, unnest(${paths}::text[]), ${cause}, ${decided_by}, ${event}
    on conflict do nothing returning path
  `.execute(db);
  return rows.map(({ path }) => path);
}

export function findWaitEnd(db: Db, run_id: string, path: Path): Promise<WaitEndRow | undefined> {
  return db
    .selectFrom("wait_ends")
    .selectAll()
    .where((eb) => eb.and({ run_id, path }))
    .executeTakeFirst();
}
