import { useQuery } from "@tanstack/react-query";
import { startsRuns } from "../../../shared/kinds/registry.ts";
import type { Gate } from "../../../shared/run/run.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";
import type { LiveRun } from "../live-run.ts";

/** The pending gates of a run's child runs, which are not among its own events. */
export function useGatesBelow({ id, definition, view }: LiveRun): Gate[] {
  const client = useTRPCClient();
  const enabled = view.status === "running" && definition.stages.some(startsRuns);
  const { data = [] } = useQuery({
    // Refreshed with the gates. The page holds the run's own query static, so that one never is.
    queryKey: [...useTRPC().gates.pathKey(), { below: id }],
    queryFn: async () => (await client.runs.get.query({ id })).gates,
    enabled,
  });
  return enabled ? data.filter(({ status, execution_id }) => status === "pending" && execution_id !== id) : [];
}
