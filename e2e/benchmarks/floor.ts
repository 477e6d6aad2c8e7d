import { EventEmitter, once } from "node:events";
import { Logger, run } from "graphile-worker";
import pg from "pg";
import { z } from "zod";
import { cloneDatabase } from "../../server/platform/db/testing/test-postgres.ts";
import { type Speed, speedOf } from "./measure.ts";

const JOBS = 10;
const linkSchema = z.object({ chain: z.number(), step: z.number() });

/** A bare graphile-worker chain of ten jobs, each committing one row. Only the concurrency is not the default. */
export async function measureFloor(postgresUrl: string): Promise<Speed> {
  const pgPool = new pg.Pool({ connectionString: await cloneDatabase(postgresUrl), max: 20 });
  pgPool.on("error", console.error).on("connect", (client) => client.on("error", console.error));
  await pgPool.query("create table links (chain integer, step integer)");
  const ends = new EventEmitter().setMaxListeners(0);
  const runner = await run({
    pgPool,
    concurrency: 16,
    noHandleSignals: true,
    logger: new Logger(() => () => {}),
    taskList: {
      async link(payload, { query, addJob }) {
        const { chain, step } = linkSchema.parse(payload);
        await query("insert into links values ($1, $2)", [chain, step]);
        if (step < JOBS) await addJob("link", { chain, step: step + 1 });
        else ends.emit(String(chain));
      },
    },
  });
  let chains = 0;
  try {
    return await speedOf(() => {
      const chain = ++chains;
      return Promise.all([once(ends, String(chain)), runner.addJob("link", { chain, step: 1 })]);
    });
  } finally {
    await runner.stop();
    await pgPool.end();
  }
}
