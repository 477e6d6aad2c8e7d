import { useEffect } from "react";
import { peopleNamedBy } from "../../../shared/app/named-people.ts";
import { useDirectory } from "../../api/use-directory.ts";
import { useDraft, useDraftActions } from "./draft-context.ts";

/** Has the draft checked against the workspace's members and groups, from when it first names one. */
export function useReviewerChecks(): void {
  const { learn } = useDraftActions();
  const names = useDraft(({ content }) => content.stages.flatMap(peopleNamedBy).join());
  const { data: directory, refetch } = useDirectory(names !== "");
  // Another editor may have named someone who is newer than this page.
  useEffect(() => void (names && refetch({ cancelRefetch: false })), [names, refetch]);
  useEffect(() => directory && learn({ directory }), [directory, learn]);
}
