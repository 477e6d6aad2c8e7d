import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { outputsOf } from "../../../../shared/app/port-types.ts";
import type { StageOf } from "../../../../shared/app/stage.ts";
import { stringifyJson } from "../../../../shared/json.ts";
import { type Outputs, useTRPC, useTRPCClient } from "../../../api/trpc.ts";
import { useDraft, useDraftSession } from "../../../editor/draft/draft-context.ts";
import { Block, Hint } from "../../../editor/panels/layout/block.tsx";
import { useProblemsAt } from "../../../editor/panels/subject.ts";
import { ErrorNotice } from "../../../ui/error-notice.tsx";
import { Notice } from "../../../ui/notice.tsx";
import { formatCount, joinFacts } from "../../../ui/quantities.ts";
import { Spinner } from "../../../ui/spinner.tsx";
import { useSettled } from "../../../ui/use-settled.ts";
import { Rows } from "../table/rows.tsx";

type Preview = Outputs["trials"]["conversion"];

/** The server works it out from the draft, with the code of a run, so no large reply has to come to the browser. */
export function useConversionPreview(stage: StageOf<"tool">): UseQueryResult<Preview> {
  const client = useTRPCClient();
  const request = { app_id: useDraftSession().appId, stage_uid: stage.uid };
  const settings = stringifyJson([
    stage.tool,
    stage.arguments,
    stage.artifact_inputs,
    stage.artifact_defs,
    stage.for_each,
  ]);
  const settled = useSettled(settings);
  const isSaved = useDraft(({ sync }) => sync === "saved");
  return useQuery({
    queryKey: [...useTRPC().trials.conversion.queryKey(request), settings],
    queryFn: ({ signal }) => client.trials.conversion.query(request, { signal }),
    enabled: isSaved && settled === settings,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

const OBSTACLES = {
  untried: "Test the stage before this one, or try the App, and real data appears here.",
  unfinished: "The result appears here once the settings above are filled in.",
  too_large: "The last data is too large to preview. Test this stage to see its result.",
  held_back: "The last test held back the call before this stage. Send it for real, and its reply appears here.",
};

export function ConversionPreview({ stage }: { stage: StageOf<"tool"> }): ReactNode {
  const { data, error } = useConversionPreview(stage);
  const hasResult = data?.result.kind === "table" || data?.result.kind === "json";
  const basis = hasResult && (
    <span className="mr-1.25 text-muted text-sm">{data.is_pinned ? "On pinned data" : "On your last run's data"}</span>
  );
  return (
    <Block title="Preview" action={basis}>
      {error ? <ErrorNotice error={error} /> : data ? <Result stage={stage} result={data.result} /> : <Spinner />}
    </Block>
  );
}

function Result({ stage, result }: { stage: StageOf<"tool">; result: Preview["result"] }): ReactNode {
  const isReported = useProblemsAt(["arguments"]).some(({ severity }) => severity === "error");
  const definition = useDraft((state) => state.structure);
  const forItem = stage.for_each && "For the first item";
  switch (result.kind) {
    case "fault":
      return isReported ? <Hint>{OBSTACLES.unfinished}</Hint> : <Notice tone="danger">{result.message}</Notice>;
    case "table": {
      const declared = outputsOf(definition, stage)[0]?.columns;
      return (
        <>
          {result.columns.length > 0 && <Rows showsEnd={false} table={{ ...result, declared }} />}
          <Hint>
            {joinFacts(forItem, formatCount(result.row_count, "row"), formatCount(result.columns.length, "column"))}
          </Hint>
        </>
      );
    }
    case "json":
      return (
        <>
          <section
            aria-label="JSON preview"
            // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
            tabIndex={0}
            className="max-h-72 overflow-auto whitespace-pre rounded-md bg-canvas px-2.5 py-2 font-mono text-xs"
          >
            {result.text}
          </section>
          {forItem && <Hint>{forItem}</Hint>}
        </>
      );
    default:
      return <Hint>{OBSTACLES[result.kind]}</Hint>;
  }
}
