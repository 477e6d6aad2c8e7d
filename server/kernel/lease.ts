import { hostname } from "node:os";
import type pg from "pg";
import { release } from "../platform/config/index.ts";
import { connectDedicated } from "../platform/db/index.ts";

/**
 * How a worker shows that it lives. Postgres frees its advisory lock the moment that its process dies, and its
 * heartbeat stops when it hangs. Both use a connection of their own, so a busy pool cannot delay them.
 */
export class Lease {
  readonly #url: string;
  readonly #poolId: string;
  /** For the status page. */
  readonly #about: string;
  #client: pg.Client | undefined;
  #since = 0;

  constructor(databaseUrl: string, poolId: string, abilities: { concurrency: number; sandbox: string }) {
    this.#url = databaseUrl;
    this.#poolId = poolId;
    const identity = { host: hostname(), pid: process.pid, release: release(), started_at: new Date() };
    this.#about = JSON.stringify({ ...identity, ...abilities });
  }

  /** How long it has been held without a break. */
  get heldMs(): number {
    return this.#client ? performance.now() - this.#since : 0;
  }

  /** Takes the lease again if it was lost. */
  async beat(): Promise<void> {
    try {
      const client = this.#client ?? (await this.#connect());
      await client.query(
        "insert into workers (pool_id, about, beat_at) values ($1, $2, now()) on conflict (pool_id) do update set beat_at = now()",
        [this.#poolId, this.#about],
      );
    } catch (error) {
      await this.release();
      throw error;
    }
  }

  async release(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    await client?.end();
  }

  async #connect(): Promise<pg.Client> {
    const client = await connectDedicated(this.#url, {
      name: "stagecraft lease",
      timeoutMs: 10_000,
      // A heartbeat is worth nothing after a crash of the database, so it need not wait for the disk.
      settings: { synchronous_commit: "off" },
    });
    this.#client = client;
    this.#since = performance.now();
    await client.query("select pg_advisory_lock(hashtextextended($1, 0))", [this.#poolId]);
    return client;
  }
}
