import { setTimeout as sleep } from "node:timers/promises";
import { isRecord } from "../../../shared/json.ts";
import type { Services } from "../../platform/rpc/index.ts";

const PATIENCE_MS = 3000;
const FRESH_MS = 1000;

export const NO_DATABASE = "The database does not answer.";

const REASONS: Record<string, string> = {
  53100: "The database's disk is full.",
  25006: "The database is read-only.",
};

/**
 * The update proves that a write commits, but finds room in its page even on a full disk. So some 250 kB of rows are
 * also spilled to a temporary file, which needs new blocks and leaves nothing behind.
 */
const PROBE = `
  set local work_mem = '64kB';
  select count(*) from generate_series(1, 20000);
  update workspace set secret_fingerprint = secret_fingerprint;
`;

type Prober = Pick<Services, "pool" | "log">;

interface Probe {
  fault: Promise<string | undefined>;
  staleAt: number;
}

const probes = new WeakMap<Prober["pool"], Probe>();

/** Why the database takes no writes now. Anyone may ask, so all share one probe at a time, and one a second at most. */
export function writeFault(prober: Prober): Promise<string | undefined> {
  const last = probes.get(prober.pool);
  return withPatience((last && performance.now() < last.staleAt ? last : startProbe(prober)).fault);
}

export function withPatience(fault: Promise<string | undefined>): Promise<string | undefined> {
  return Promise.race([fault, sleep(PATIENCE_MS, NO_DATABASE, { ref: false })]);
}

function startProbe({ pool, log }: Prober): Probe {
  const fault = pool.query(PROBE).then(
    () => undefined,
    (error: unknown) => {
      log.error({ err: error }, "The database takes no writes");
      return (isRecord(error) && REASONS[String(error.code)]) || NO_DATABASE;
    },
  );
  // One that hangs on a dead connection must not stand for the database for ever.
  const probe = { fault, staleAt: performance.now() + 10 * PATIENCE_MS };
  void fault.then(() => {
    probe.staleAt = performance.now() + FRESH_MS;
  });
  probes.set(pool, probe);
  return probe;
}
