import { useInfiniteQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { DEFAULT_STAGE_TYPE } from "../../shared/kinds/registry.ts";
import type { Run } from "../../shared/run/run.ts";
import { useTRPC } from "../api/trpc.ts";
import { TraceLineRow } from "../runs/inspector/trace-line-row.tsx";
import { Button } from "../ui/button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Loaded } from "../ui/loading.tsx";
import { ResultCards } from "./result-cards.tsx";

interface StageDetailsProps {
  shareId: string;
  stage: Run["stages"][number];
  details: NonNullable<Run["details"]>;
}

/** A shared run's stage, opened to its trace and artifacts. */
export function StageDetails(props: StageDetailsProps): ReactNode {
  const { shareId, stage, details } = props;
  const [isOpen, setOpen] = useState(false);
  const made = details.artifacts.filter(({ stage_id }) => stage_id === stage.id);
  return (
    <>
      <IconButton
        icon={isOpen ? ChevronUp : ChevronDown}
        size="sm"
        label={`Details of ${stage.name}`}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      />
      {isOpen && (
        <div className="flex w-full flex-col gap-3 pt-2 pb-1">
          {/* The key has the trace read again when the stage moves on. */}
          <StageTrace key={stage.status} {...props} />
          <ResultCards
            results={made.map((artifact) => ({ title: artifact.name, artifact }))}
            path={`/api/shares/${shareId}`}
          />
        </div>
      )}
    </>
  );
}

function StageTrace({ shareId, stage, details }: StageDetailsProps): ReactNode {
  const trace = useInfiniteQuery(
    useTRPC().shares.trace.infiniteQueryOptions(
      { id: shareId, stage_id: stage.id },
      { getNextPageParam: ({ next }) => next, refetchInterval: stage.status === "running" && 2000 },
    ),
  );
  const stageType = details.stage_types[stage.id] ?? DEFAULT_STAGE_TYPE;
  return (
    <Loaded query={trace}>
      {({ pages }) => (
        <>
          <ol aria-label="Steps" className="rounded-lg border empty:hidden [&>li:last-child]:border-b-0">
            {pages
              .flatMap(({ lines }) => lines)
              .map((line) => (
                <TraceLineRow key={line.seq} line={line} stageType={stageType} />
              ))}
          </ol>
          {trace.hasNextPage && (
            <Button variant="ghost" busy={trace.isFetchingNextPage} onClick={() => trace.fetchNextPage()}>
              Show later steps
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}
