import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { script } from "../../server/kernel/testing/stages.ts";
import { medianMs } from "./measure.ts";
import { inWorkspace } from "./workspace.ts";

const RUNS = 100_000;

/** What is looked for, and how many runs of a page of 50 it must find. */
const QUERIES: Record<string, [q: string, found: number]> = {
  id: ["INV-92041", 1],
  address: ["ops77777@acme.example", 1],
  chinese: ["東京 客戶54321", 1],
  in_every_run: ["invoice", 50],
  in_the_older_half: ["legacy", 50],
  absent: ["zeppelin", 0],
  sign: ["%", 0],
  common_words_but_no_such_phrase: ['"example acme"', 0],
};

/** One person's 100,000 runs, each with its own answers and a result of 100 words, indexed as after an upgrade. */
export function measureSearch() {
  return inWorkspace({}, async ({ runner, server: { db } }) => {
    const input_schema = ["invoice", "notes"].map((id) => ({ id, type: "text" }));
    const { id } = await runner.run(await runner.save([script("only", "1")], { input_schema }));
    await db.transaction().execute(async (trx) => {
      const each = sql`generate_series(1, ${RUNS}::integer) n`;
      await sql`
        insert into runs select copy.* from runs, ${each}, jsonb_populate_record(runs, jsonb_build_object(
          'id', 'run_' || n, 'root_run_id', 'run_' || n, 'created_at', now() - n * interval '1 second', 'files', null,
          'input', json_build_object('invoice', 'INV-' || n, 'notes', format(
            'Invoice for ops%s@acme.example 東京都 客戶%s %s', n, n, case when n > ${RUNS / 2} then 'legacy' end
          ))
        )) copy where runs.id = ${id}`.execute(trx);
      await sql`
        insert into blobs (hash, size, head) select n, length(head), head from ${each}, lateral (
          select convert_to(string_agg(
            translate((1000000 + (abs(hashint8(n::bigint * 100 + k)::bigint) % 20000) * 397)::text, '0123456789', 'etaoinshrd'), ' '
          ), 'UTF8') as head from generate_series(1, 100) k
        ) as words`.execute(trx);
      await sql`
        insert into artifacts select copy.* from artifacts, ${each}, jsonb_populate_record(artifacts, jsonb_build_object(
          'id', 'art_' || n, 'run_id', 'run_' || n, 'blob_hash', n, 'format', 'markdown', 'size', 800
        )) copy where artifacts.run_id = ${id}`.execute(trx);
      await sql`insert into unindexed_runs (run_id) select id from runs order by created_at`.execute(trx);
      await sql`analyze`.execute(trx);
    });
    const began = performance.now();
    while (await db.selectFrom("unindexed_runs").select("seq").limit(1).executeTakeFirst()) await sleep(500);
    const indexing_s = Math.round((performance.now() - began) / 1000);
    await sql`vacuum analyze`.execute(db);
    const figures: Record<string, number> = { indexing_s };
    for (const [name, [q, found]] of Object.entries(QUERIES)) {
      const path = `/api/app-executions?limit=50&q=${encodeURIComponent(q)}`;
      figures[`${name}_ms`] = await medianMs(
        async () => assert.equal((await runner.call("GET", path)).length, found),
        9,
      );
    }
    const { rows } = await sql<{
      size: string;
    }>`select pg_size_pretty(pg_total_relation_size('run_texts')) as size`.execute(db);
    return { ...figures, ...rows[0] };
  });
}
