import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { getRouteApi } from "@tanstack/react-router";
import { ChevronDown, ChevronUp } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import { DEFAULT_STAGE_TYPE } from "../../shared/kinds/registry.ts";
import { type Outputs, useTRPC } from "../api/trpc.ts";
import { TraceLineRow } from "../runs/inspector/trace-line-row.tsx";
import { describePlace } from "../runs/iterations.ts";
import { Button } from "../ui/button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Loaded } from "../ui/loading.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { LeftOutNotice, nextLookIn, ProgressCard } from "./progress-card.tsx";
import { ResultCards } from "./result-cards.tsx";
import { CARD, VisitorFrame, VisitorHeading } from "./visitor-frame.tsx";

const route = getRouteApi("/s/$shareId");

type Run = NonNullable<Outputs["shares"]["open"]["run"]>;

export function SharedPage(): ReactNode {
  const { shareId } = route.useParams();
  const shared = useQuery(
    useTRPC().shares.open.queryOptions(
      { id: shareId },
      { gcTime: 0, refetchInterval: ({ state }) => nextLookIn(state.data?.run) },
    ),
  );
  return (
    <VisitorFrame wide query={shared}>
      {({ app, shared_by, expires_at, artifact, run }) => (
        <>
          <VisitorHeading app={app}>
            {joinFacts(`Shared by ${shared_by}`, expires_at && `this link expires ${describeMoment(expires_at)}`)}
          </VisitorHeading>
          {artifact && <ResultCards results={[{ title: artifact.name, artifact }]} path={`/api/shares/${shareId}`} />}
          {run && <SharedRun shareId={shareId} run={run} />}
        </>
      )}
    </VisitorFrame>
  );
}

function SharedRun({ shareId, run }: { shareId: string; run: Run }): ReactNode {
  const { details, answers } = run;
  return (
    <>
      {run.status === "failed" && (
        <Notice tone="danger" title="This run did not finish">
          {details?.error}
        </Notice>
      )}
      <LeftOutNotice run={run} />
      <ResultCards results={run.results} path={`/api/shares/${shareId}`} />
      {answers.length > 0 && (
        <section aria-label="Answers" className={CARD}>
          <h2 className="px-4 py-3 font-semibold">Answers to the form</h2>
          <dl>
            {answers.map(({ id, label, text }) => (
              <div key={id} className="wrap-anywhere grid gap-x-4 border-t px-4 py-2 md:grid-cols-[12rem_1fr]">
                <dt className="text-muted">{label}</dt>
                <dd className="whitespace-pre-wrap">{text}</dd>
              </div>
            ))}
          </dl>
        </section>
      )}
      <ProgressCard
        run={run}
        detailsOf={(stage) => details && <StageDetails shareId={shareId} stage={stage} details={details} />}
      />
    </>
  );
}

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
              .map((line, index, lines) => {
                const [place, before] = [line, lines[index - 1]].map((each) => each && describePlace(each));
                return (
                  <Fragment key={line.seq}>
                    {place && place !== before && (
                      <li className="border-b bg-subtle px-4 py-1 text-muted text-sm first-letter:uppercase">
                        {place}
                      </li>
                    )}
                    <TraceLineRow line={line} stageType={stageType} />
                  </Fragment>
                );
              })}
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
