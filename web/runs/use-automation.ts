import { useQuery } from "@tanstack/react-query";
import type { RunSummary } from "../../shared/run/run.ts";
import { useTRPC } from "../api/trpc.ts";

/** The schedule or trigger that a run comes from, unless that has been deleted, or is someone else's by now. */
export function useAutomationOf(run: Pick<RunSummary, "automation_id">): { name: string; path: string } | undefined {
  const { data } = useQuery(useTRPC().runs.starters.queryOptions({}, { enabled: run.automation_id !== null }));
  return data?.find(({ id }) => id === run.automation_id);
}
