import { useQuery } from "@tanstack/react-query";
import { Navigate, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTRPC } from "../api/trpc.ts";
import { Loaded } from "../ui/loading.tsx";

/** Leads from a run's id alone to its page, under its App. */
export function RunRedirect(): ReactNode {
  const { runId } = useParams({ from: "/workspace/runs/$runId" });
  const query = useQuery(useTRPC().runs.get.queryOptions({ id: runId }));
  return (
    <Loaded query={query}>
      {(run) => <Navigate to="/apps/$appId/runs/$runId" params={{ appId: run.app_id, runId }} replace />}
    </Loaded>
  );
}
