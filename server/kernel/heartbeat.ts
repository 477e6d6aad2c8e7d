import { hostname } from "node:os";
import type pg from "pg";
import { release } from "../platform/config/index.ts";
import { connectDedicated, newId } from "../platform/db/index.ts";

/**
 * How a worker shows that it lives. Postgres frees its advisory lock the moment that its process dies, and its
 * heartbeat stops when it hangs. Both use a connection of their own, so a busy pool cannot delay them.
 */
export class Heartbeat {
  readonly workerId = newId("wrk");
  /** The ids that its jobs are locked under. */
  jobPools: string[] = [];
  readonly #url: string;
  /** For the status page. */
  readonly #about: string;
  #client: pg.Client | undefined;
  #since = 0;
  #beating: Promise<unknown> = Promise.resolve();

  constructor(databaseUrl: string, abilities: { concurrency: number; sandbox: string }) {
    this.#url = databaseUrl;
    const identity = { host: hostname(), pid: process.pid, release: release(), started_at: new Date() };
    this.#about = JSON.stringify({ ...identity, ...abilities });
  }

  /** How long it has been connected without a break. */
  get steadyMs(): number {
    return this.#client ? performance.now() - this.#since : 0;
  }

  /** Connects again if need be. */
  beat(): Promise<void> {
    const beaten = this.#beating.then(() => this.#beat());
    this.#beating = beaten.catch(() => undefined);
    return beaten;
  }

  async stop(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    await client?.end();
  }

  async #beat(): Promise<void> {
    try {
      const client = this.#client ?? (await this.#connect());
      await client.query(
        `insert into workers (id, about, job_pools, beat_at) values ($1, $2, $3, now())
        on conflict (id) do update set beat_at = now(), job_pools = $3`,
        [this.workerId, this.#about, this.jobPools],
      );
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  async #connect(): Promise<pg.Client> {
    // A heartbeat is worth nothing after a crash of the database, so it need not wait for the disk.
    const settings = { synchronous_commit: "off" };
    const client = await connectDedicated(this.#url, { name: "stagecraft lease", settings, timeoutMs: 10_000 });
    this.#client = client;
    this.#since = performance.now();
    await client.query("select pg_advisory_lock(hashtextextended($1, 0))", [this.workerId]);
    return client;
  }
}
