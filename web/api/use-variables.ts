import { useQuery } from "@tanstack/react-query";
import type { Variables } from "../../shared/variables.ts";
import { useTRPC } from "./trpc.ts";

/** The workspace's variables, once they have come. They are edited in another tab, so they are read again on coming back. */
export function useVariables(
  options: { enabled?: boolean; refetchInterval?: number | false } = {},
): Variables | undefined {
  return useQuery(
    useTRPC().variables.list.queryOptions(undefined, { staleTime: 10_000, refetchOnWindowFocus: "always", ...options }),
  ).data;
}
