import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { agent } from "../../server/kernel/testing/stages.ts";
import { Hold } from "../scripted-model/hold.ts";
import { inParallel, until } from "./measure.ts";
import { serverMemoryMb } from "./server-usage.ts";
import { inWorkspace } from "./workspace.ts";

const RUNS = 1000;
/** The pool closes a connection that has been idle for 10 s. */
const SETTLE_MS = 12_000;

/** One process holds 1,000 agent stages whose model has not answered yet. */
export function measureSlowModel() {
  return inWorkspace({ STAGECRAFT_CONCURRENCY: "1024" }, async ({ runner, model, server }) => {
    const hold = new Hold();
    model.script([{ text: [hold, "At last."] }]);
    const app = await runner.save([agent("think", { timeout_ms: 900_000 })]);
    let started = 0;
    await inParallel(
      () => started++ < RUNS,
      () => runner.start(app),
    );
    await until(() => model.requests.length === RUNS);
    await sleep(SETTLE_MS);
    const memory_mb = Math.round(await serverMemoryMb(server.pid()));
    const { rows } = await sql<{ connections: number; in_a_transaction: number }>`
      select count(*) as connections, count(*) filter (where state = 'idle in transaction') as in_a_transaction
      from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()
        and backend_type = 'client backend'`.execute(server.db);

    hold.release();
    const count = async (status: "running" | "completed") =>
      (await server.db.selectFrom("runs").select("id").where("status", "=", status).execute()).length;
    await until(async () => (await count("running")) === 0);
    return { waiting: RUNS, memory_mb, ...rows[0], completed_afterwards: await count("completed") };
  });
}
