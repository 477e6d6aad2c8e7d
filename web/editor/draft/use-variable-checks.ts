import { usePrefetchQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { namesVariables } from "../../../shared/app/variable-reads.ts";
import { useTRPC } from "../../api/trpc.ts";
import { useVariables } from "../../api/use-variables.ts";
import { useDraft, useDraftActions } from "./draft-context.ts";

const WAITING_FOR_ADMIN_MS = 5000;

/** Has the draft checked against the workspace's variables, from when it first names one. */
export function useVariableChecks(): void {
  // Its completions need them, and a code box that gets them late is set up anew under the caret.
  usePrefetchQuery(useTRPC().variables.list.queryOptions());
  const { learn } = useDraftActions();
  const enabled = useDraft(({ content }) => namesVariables(content));
  const lacksOne = useDraft(({ problems }) => problems.some(({ code }) => code === "unknown_variable"));
  const variables = useVariables({ enabled, refetchInterval: lacksOne && WAITING_FOR_ADMIN_MS });
  useEffect(() => (enabled && variables ? learn({ variables }) : undefined), [enabled, variables, learn]);
}
