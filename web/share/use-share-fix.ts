import { type UseMutationResult, useMutation, useQueryClient } from "@tanstack/react-query";
import type { ShareFix } from "../../shared/app/problem.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";

/** Shares an App or a table as a warning offers. */
export function useShareFix(onFixed?: () => unknown): UseMutationResult<void, Error, ShareFix> {
  const [trpc, client, queryClient] = [useTRPC(), useTRPCClient(), useQueryClient()];
  return useMutation({
    async mutationFn({ app, table }) {
      if (app) await client.apps.setAccess.mutate(app);
      if (table) await client.storedTables.setAccess.mutate(table);
      const stale = [trpc.apps, trpc.storedTables].map((path) => queryClient.invalidateQueries(path.pathFilter()));
      await Promise.all([...stale, onFixed?.()]);
    },
  });
}
