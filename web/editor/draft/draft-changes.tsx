import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Change } from "../../../shared/change/diff.ts";
import { Loaded } from "../../ui/loading.tsx";

/** The editor opens without the code that compares texts. As a query, a failure to fetch it stays inside the dialog. */
export function DraftChanges({ changes }: { changes: readonly Change[] }): ReactNode {
  const code = useQuery({
    queryKey: ["change list"],
    queryFn: async () => ({ ChangeList: (await import("../../versions/change-list.tsx")).ChangeList }),
    staleTime: "static",
    gcTime: Infinity,
  });
  return <Loaded query={code}>{({ ChangeList }) => <ChangeList changes={changes} />}</Loaded>;
}
