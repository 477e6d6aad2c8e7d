import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import type { Field } from "../../../../shared/app/field.ts";
import { type RunFile, runReference, tellingAnswers } from "../../../../shared/run/run-title.ts";
import {
  findArtifacts,
  findRuns,
  hasUnindexedRuns,
  latestResults,
  queueForIndexing,
  type RunRow,
  runsView,
  storeLabels,
  takeUnindexedRuns,
} from "../../../kernel/index.ts";
import { readBlobStarts } from "../../../platform/blobs/index.ts";
import { type Db, storableJson } from "../../../platform/db/index.ts";
import { publish } from "../../../platform/pubsub/index.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import { runDefinition } from "../../apps/index.ts";
import { readableStart, TEXT_FORMATS } from "../artifacts.ts";
import { labelRun } from "../launch-run.ts";
import { fold, vectorOf } from "./words.ts";

/** Carries the id of a runner whose searches would now find something else. */
export const INDEXED_CHANNEL = "runs_indexed";

const BATCH = 200;
/** In characters. Together they keep a run's words well under the megabyte that a `tsvector` holds. */
const MOST = { ofAnswer: 8000, ofAnswers: 24_000, ofFileNames: 24_000, ofResults: 32_000 };
const RESULT_BYTES = 16_000;

/**
 * Brings the search up to date with the runs that have begun, made an artifact or had one edited. It is a sweep, so a run never waits
 * for it. The newest go first, so that the backlog of an upgrade holds up no new run.
 */
export async function indexRuns(db: Db, stopping?: AbortSignal): Promise<void> {
  while (!stopping?.aborted && (await hasUnindexedRuns(db))) {
    if (!(await db.transaction().execute(indexBatch))) return;
  }
}

/** Whether there may be more.  */
async function indexBatch(trx: Db): Promise<boolean> {
  const ids = await takeUnindexedRuns(trx, BATCH);
  if (ids.length === 0) return false;
  const runs = await findRuns(trx, ids);
  const results = await resultsOf(trx, ids);
  const forms = new Map<string, Field[]>();
  const entries: Entry[] = [];
  for (const run of runs) {
    const key = `${run.app_id} ${run.app_version ?? run.id}`;
    const fields = forms.get(key) ?? (await formOf(trx, run));
    forms.set(key, fields);
    entries.push(await entryOf(trx, run, fields, results.get(run.id) ?? []));
    await setImmediate();
  }
  await store(trx, entries);
  for (const runner of new Set(runs.map(({ runner_id }) => runner_id))) await publish(trx, INDEXED_CHANNEL, runner);
  return ids.length === BATCH;
}

/** A definition that cannot be read must not stop the runs behind it in the queue. */
async function formOf(db: Db, run: RunRow): Promise<Field[]> {
  try {
    return (await runDefinition(db, run)).input_schema;
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/** The start of each artifact that is text, by run. The latest come first, and the earliest go when there is too much. */
async function resultsOf(db: Db, runIds: string[]): Promise<Map<string, string[]>> {
  const results = await latestResults(db, runIds, {
    formats: TEXT_FORMATS,
    bytesOfEach: RESULT_BYTES,
    bytesOfRun: MOST.ofResults,
  });
  const starts = await readBlobStarts(
    db,
    results.map(({ blob_hash }) => blob_hash),
    RESULT_BYTES,
  );
  const texts = new Map<string, string[]>();
  for (const { run_id, format, blob_hash } of results) {
    const start = starts.get(blob_hash);
    if (start) texts.set(run_id, [...(texts.get(run_id) ?? []), readableStart(format, start)]);
  }
  return texts;
}

interface Entry {
  run_id: string;
  text: string;
  words: string;
  /** For a run that was stored before runs had titles. */
  label?: { title: string | null; files: RunFile[] };
}

async function entryOf(db: Db, run: RunRow, fields: Field[], results: string[]): Promise<Entry> {
  const hasFiles = fields.some(({ type }) => type === "file");
  const label = run.files
    ? undefined
    : await labelRun(db, run, fields, hasFiles ? await findArtifacts(db, { run_id: run.id, role: "input" }) : []);
  const { title, files } = label ?? run;
  const answers = tellingAnswers(fields, run.input).map(({ words }) => words.slice(0, MOST.ofAnswer));
  const parts: [string[], number][] = [
    [[title ?? "", ...answers], MOST.ofAnswers],
    [files?.map(({ name }) => name) ?? [], MOST.ofFileNames],
    [results, MOST.ofResults],
  ];
  // A cut may split a surrogate pair, which the second folding mends.
  const text = fold(parts.map(([texts, most]) => fold(texts.join(" ")).slice(0, most)).join(" "));
  return { run_id: run.id, text, words: vectorOf(text, runReference(run.id)), label };
}

/** It waits for no run's lock, and so cannot deadlock with the kernel: a run that is locked goes back in the queue. */
async function store(db: Db, entries: Entry[]): Promise<void> {
  const { rows: locked } = await sql<{ run_id: string }>`
    with entries as (
      select * from json_to_recordset(${storableJson(entries)}::json) as entry (run_id text, text text, words text)
    ),
    kept as (select id, runner_id from ${runsView} where id in (select run_id from entries) for key share skip locked),
    stored as (
      insert into run_texts (run_id, runner_id, text, words)
      select run_id, runner_id, text, words::tsvector from entries join kept on kept.id = run_id
      on conflict (run_id) do update set text = excluded.text, words = excluded.words
    )
    select run_id from entries where run_id not in (select id from kept)
  `.execute(db);
  await queueForIndexing(
    db,
    locked.map(({ run_id }) => run_id),
  );
  await storeLabels(
    db,
    entries.flatMap(({ run_id, label }) => (label ? { id: run_id, ...label } : [])),
  );
}
