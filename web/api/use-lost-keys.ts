import { useQuery } from "@tanstack/react-query";
import { type Outputs, useTRPC } from "./trpc.ts";

/** What a restore without the secret left for this person to enter again. Only a restore can add to it. */
export function useLostKeys(): Outputs["operations"]["lostKeys"] {
  const options = useTRPC().operations.lostKeys.queryOptions(undefined, {
    staleTime: ({ state }) => (state.data?.length === 0 ? Number.POSITIVE_INFINITY : 0),
  });
  return useQuery(options).data ?? [];
}
