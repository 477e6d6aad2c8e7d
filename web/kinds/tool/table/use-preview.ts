import { useQueries } from "@tanstack/react-query";
import { useMemo } from "react";
import { answersFor, defaultInput } from "../../../../shared/app/form-input.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import type { Scope } from "../../../../shared/language/values.ts";
import type { TableFault } from "../../../../shared/table/operations/typed-table.ts";
import { useTRPC } from "../../../api/trpc.ts";
import { useDraft, useDraftSession } from "../../../editor/draft/draft-context.ts";
import { usePins } from "../../../editor/trial/pins/use-pins.ts";
import { useLastResults } from "../../../editor/trial/use-last-results.ts";
import { type PreviewTable, PreviewTables } from "./preview-tables.ts";

export interface Preview {
  inputs: (PreviewTable | undefined)[];
  result: PreviewTable | TableFault | undefined;
  scope: Scope;
  isLoading: boolean;
  error: unknown;
}

/** The tables are fetched once. Everything after that happens here, with the engine's own operations. */
export function usePreview(stage: Stage): Preview {
  const trpc = useTRPC();
  const { appId } = useDraftSession();
  const definition = useDraft((state) => state.content);
  const [pins, answers] = [usePins(), useLastResults()?.answers];

  const { uids, ...sources } = useMemo(() => {
    const fields = definition.input_schema;
    const input = {
      ...defaultInput(fields, new Date().toISOString().slice(0, 10)),
      ...answersFor(fields, answers ?? []),
    };
    const known = { pinned: new Set(pins?.map(({ def_uid }) => def_uid)), scope: { values: { ...input, input } } };
    const asked = new Set<string>();
    new PreviewTables(definition, { ...known, last: (uid) => void asked.add(uid) }).inputsOf(stage);
    return { ...known, uids: [...asked] };
  }, [definition, stage, pins, answers]);

  const fetched = useQueries({ queries: uids.map((uid) => trpc.trials.table.queryOptions({ app_id: appId, uid })) });
  const stamp = fetched.map(({ dataUpdatedAt }) => dataUpdatedAt).join();
  // `uids` stands for the draft, and `stamp` for the tables
  const made = useMemo(() => {
    const tables = new PreviewTables(definition, {
      ...sources,
      last: (uid) => fetched[uids.indexOf(uid)]?.data?.table,
    });
    return { inputs: tables.inputsOf(stage), result: tables.resultOf(stage) };
  }, [uids, stamp]);
  return {
    ...made,
    scope: sources.scope,
    isLoading: fetched.some(({ isPending }) => isPending),
    error: fetched.find(({ error }) => error)?.error,
  };
}
