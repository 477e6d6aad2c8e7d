import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { skillIdsOf } from "../../../shared/app/stage-skills.ts";
import { STORE, storeToolOf } from "../../../shared/kinds/tool/store/store-tools.ts";
import { useApp } from "../../api/app.ts";
import { useUsableTables } from "../../api/use-usable-tables.ts";
import { useDraft, useDraftActions } from "./draft-context.ts";

/** Has the draft checked against the stored tables as they are now, from when it first has to do with one. */
export function useTableChecks(): void {
  const { visibility } = useApp();
  const { learn } = useDraftActions();
  const isNeeded = useDraft(({ structure }) => mayUseTables(structure));
  const { data: tables } = useUsableTables(isNeeded);
  const { data: rules } = useQuery({
    queryKey: ["table rules"],
    queryFn: async () => (await import("../../../shared/app/validation/stored-tables.ts")).storedTableFindings,
    enabled: isNeeded,
    staleTime: "static",
  });
  useEffect(() => rules && learn({ tables, audience: visibility }, rules), [tables, visibility, rules, learn]);
}

function mayUseTables(definition: AppDefinition): boolean {
  return definition.stages.some(
    (stage) => storeToolOf(stage) || "tables" in stage || skillIdsOf(definition, stage).includes(STORE),
  );
}
