import { type Db, sweep } from "../platform/db/index.ts";
import type { Crew } from "./job.ts";
import { type ClaimId, recoverClaim } from "./recovery.ts";

function labelOf({ run_id, stage_id, claim }: ClaimId): string {
  return `${run_id} ${stage_id} ${claim}`;
}

/** Compares the stages that a worker is running with those that the database says it holds, and mends either side. */
export class ClaimAudit {
  readonly #crew: Crew;
  #unheld = new Set<string>();

  constructor(crew: Crew) {
    this.#crew = crew;
  }

  async run(db: Db): Promise<void> {
    const { jobs, poolId } = this.#crew;
    // Taken before the query, so that a claim made meanwhile is not mistaken for a lost one.
    const holds = [...jobs].flatMap(({ hold }) => hold ?? []);
    const claims = await db
      .selectFrom("run_stages")
      .select(["run_id", "stage_id", "claim"])
      .where("status", "=", "running")
      .where("pool_id", "=", poolId)
      .execute();

    const claimed = new Set(claims.map(labelOf));
    for (const hold of holds) if (!claimed.has(labelOf(hold.row))) hold.drop();

    // A claim whose commit succeeded unheard has no holder. It must look so twice, since a new one has none yet.
    const held = new Set([...jobs].flatMap(({ hold }) => (hold ? labelOf(hold.row) : [])));
    const unheld = claims.filter((claim) => !held.has(labelOf(claim)));
    const abandoned = unheld.filter((claim) => this.#unheld.has(labelOf(claim)));
    this.#unheld = new Set(unheld.map(labelOf));
    await sweep(abandoned, (claim) => recoverClaim(db, claim));
  }
}
