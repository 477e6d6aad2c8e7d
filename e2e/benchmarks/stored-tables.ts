import assert from "node:assert/strict";
import { sql } from "kysely";
import { uploadFile } from "../../server/entry/http/testing/upload-file.ts";
import { percentile, slowestHealthMs, timed } from "./measure.ts";
import { inWorkspace, type Workspace } from "./workspace.ts";

const [SMALL, LARGE] = [1000, 1_000_000];
const [WARM_UP, SAMPLES] = [40, 200];
const COLUMNS = [{ name: "id" }, { name: "name" }, { name: "score", type: "number" }, { name: "seen", type: "date" }];

/** Finding and upserting by key in 1,000 rows and in 1,000,000, and what has to go through all of the latter. */
export function measureStoredTables() {
  return inWorkspace({}, async (workspace) => {
    const { runner, server } = workspace;
    const small = await fill(workspace, SMALL);
    const done = new AbortController();
    const health = slowestHealthMs(server.url, done.signal);
    const [large, import_ms] = await timed(() => fill(workspace, LARGE));
    const ms = async (path: string) => (await timed(() => runner.call("GET", `${large}/${path}`)))[1];
    const whole = {
      import_ms,
      scan_ms: await ms("rows?condition=score<0"),
      sorted_scan_ms: await ms("rows?sort=-score&limit=10"),
      grid_end_ms: await ms(`grid?offset=${LARGE - 100}`),
      grid_sorted_ms: await ms("grid?sort=name&descending=true"),
      grid_search_ms: await ms("grid?search=customer+77777"),
    };
    done.abort();
    await sql`checkpoint`.execute(server.db);

    /** In turns, so that a machine which drifts favours neither. Keys are spread over the whole table. */
    async function compare(work: (path: string, key: string, turn: number) => Promise<void>) {
      const times: [number[], number[]] = [[], []];
      for (let turn = 0; turn < WARM_UP + SAMPLES; turn++) {
        for (const [at, path] of [small, large].entries()) {
          const started = performance.now();
          await work(path, `K-${(turn * 104_729) % (at ? LARGE : SMALL)}`, turn);
          if (turn >= WARM_UP) times[at]?.push(performance.now() - started);
        }
      }
      const [small_ms, large_ms] = [percentile(times[0], 0.5), percentile(times[1], 0.5)];
      return { small_ms, large_ms, ratio: Number((large_ms / small_ms).toFixed(2)) };
    }
    const put = (path: string, row: object) => runner.call("PUT", `${path}/rows`, { rows: [row] });
    return {
      find: await compare(async (path, key) =>
        assert.equal((await runner.call("GET", `${path}/rows?condition=id=="${key}"`)).length, 1),
      ),
      change: await compare(async (path, id, turn) =>
        assert.equal((await put(path, { id, score: -1 - turn })).changed, 1),
      ),
      add: await compare(async (path, _key, turn) => assert.equal((await put(path, { id: `new-${turn}` })).added, 1)),
      whole: { ...whole, slowest_health_ms: await health },
    };
  });
}

/** Gives the table's path. */
async function fill({ user, runner }: Workspace, count: number): Promise<string> {
  const lines = Array.from({ length: count }, (_, at) => `K-${at},Customer ${at},${(at * 7919) % 1000},2027-03-15\n`);
  const file = await uploadFile(user, "rows.csv", `id,name,score,seen\n${lines.join("")}`);
  const table = await runner.call("POST", "/api/tables", { name: "Customers", columns: COLUMNS, key: ["id"], file });
  assert.equal(table.row_count, count);
  return `/api/tables/${table.id}`;
}
