import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type Directory, mentionsGroup, withGroupNames } from "../../shared/team/directory.ts";
import { useTRPC } from "./trpc.ts";

/** The people and groups that can be named. Groups are edited in another tab, so it is read again on coming back. */
export function useDirectory(enabled: boolean = true): UseQueryResult<Directory, unknown> {
  return useQuery(useTRPC().groups.directory.queryOptions(undefined, { enabled, refetchOnWindowFocus: "always" }));
}

/** The text with each group's name in the place of its id. */
export function useGroupNames(text: string): string {
  return withGroupNames(text, useDirectory(mentionsGroup(text)).data);
}
