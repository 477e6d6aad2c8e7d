import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { skillIdsOf } from "../../../shared/app/stage-skills.ts";
import type { TableRules } from "../../../shared/app/validator.ts";
import { startsRuns } from "../../../shared/kinds/registry.ts";
import { STORE, storeToolOf } from "../../../shared/kinds/tool/store/store-tools.ts";
import { useApp } from "../../api/app.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { useUsableTables } from "../../api/use-usable-tables.ts";
import { useDraft, useDraftActions } from "./draft-context.ts";

/**
 * Has the draft checked against the stored tables as they are now, and against who may use its tables and the Apps that
 * it runs, from when it first has to do with either.
 */
export function useTableChecks(): void {
  const { id } = useApp();
  const [trpc, client] = [useTRPC(), useTRPCClient()];
  const { learn, flush } = useDraftActions();
  const hasTables = useDraft(({ structure }) => mayUseTables(structure));
  const hasApps = useDraft(({ structure }) => structure.stages.some(startsRuns));
  const { data: tables } = useUsableTables(hasTables);
  const { data: loaded } = useQuery({
    queryKey: ["table rules"],
    queryFn: loadRules,
    enabled: hasTables || hasApps,
    staleTime: "static",
  });
  const uses = useDraft(({ content }) => loaded?.usesIn(content));
  const { data: gaps } = useQuery({
    queryKey: [...trpc.apps.gaps.pathKey(), { id, uses }],
    // The server goes by its own copy of the draft.
    queryFn: () => flush().then(() => client.apps.gaps.query({ id })),
    enabled: Boolean(uses),
    staleTime: 0,
    refetchOnWindowFocus: true,
    placeholderData: keepPreviousData,
  });
  useEffect(() => loaded && learn({ tables, gaps }, loaded.rules), [tables, gaps, loaded, learn]);
}

async function loadRules(): Promise<{ rules: TableRules; usesIn(definition: AppDefinition): string }> {
  const [{ storedTableFindings }, { keyOfUse, usesOfApp }] = await Promise.all([
    import("../../../shared/app/validation/stored-tables.ts"),
    import("../../../shared/app/uses.ts"),
  ]);
  return { rules: storedTableFindings, usesIn: (definition) => usesOfApp(definition).map(keyOfUse).join() };
}

function mayUseTables(definition: AppDefinition): boolean {
  return definition.stages.some(
    (stage) => storeToolOf(stage) || "tables" in stage || skillIdsOf(definition, stage).includes(STORE),
  );
}
