import { useQueryClient } from "@tanstack/react-query";
import type { StoredTableReply } from "../../shared/stored-tables/stored-table.ts";
import { useTRPC } from "../api/trpc.ts";

export interface TableDialogProps {
  table: StoredTableReply;
  onClose: () => void;
}

/** Resolves once all that is shown of tables has been read again. */
export function useRefreshTables(): () => Promise<void> {
  const [trpc, queryClient] = [useTRPC(), useQueryClient()];
  return () => queryClient.invalidateQueries(trpc.storedTables.pathFilter());
}
