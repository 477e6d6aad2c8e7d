import { useQueryClient } from "@tanstack/react-query";
import { toast } from "sonner";
import { type App, useApp } from "../../api/app.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";

/** `expected_version` is the one that the person saw running. */
export function useSetLive(): (version: number | null, expected_version: number) => Promise<App> {
  const { id } = useApp();
  const [trpc, client, queryClient] = [useTRPC(), useTRPCClient(), useQueryClient()];
  return async (version, expected_version) => {
    try {
      const app = await client.live.set.mutate({ id, live: { version, expected_version } });
      toast.success(version === null ? `Runs follow every save, now v${app.version}` : `v${version} is live`);
      return app;
    } finally {
      // A refusal may mean that someone else has been quicker.
      const stale = [trpc.apps, trpc.live.get, trpc.schedules, trpc.triggers, trpc.webhooks];
      await Promise.all(stale.map((path) => queryClient.invalidateQueries(path.pathFilter())));
    }
  };
}
