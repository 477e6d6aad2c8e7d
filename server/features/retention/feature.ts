import type { Feature } from "../../platform/rpc/index.ts";
import { pruneExpired } from "./retention.ts";
import { retentionRouter } from "./retention-router.ts";

export const retentionFeature = {
  routers: { retention: retentionRouter },
  sweeps: (services) => [{ everyMs: 3_600_000, run: (stopping) => pruneExpired(services, stopping) }],
} satisfies Feature;
