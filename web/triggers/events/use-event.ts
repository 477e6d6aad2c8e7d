import { skipToken, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { TriggerEvent } from "../../../shared/triggers/trigger.ts";
import { useTRPC } from "../../api/trpc.ts";

/** An event with its content, which never changes and may be large. */
export function useEvent(id: string, event_id: string | undefined): UseQueryResult<TriggerEvent, unknown> {
  return useQuery(
    useTRPC().triggers.event.queryOptions(event_id ? { id, event_id } : skipToken, {
      staleTime: "static",
      gcTime: 30_000,
      structuralSharing: false,
    }),
  );
}

/** Where this browser tab keeps the event that was chosen as a trigger's sample. */
export function sampleKey(triggerId: string): string {
  return `stagecraft.sample.${triggerId}`;
}
