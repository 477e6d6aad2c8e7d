import { useQuery } from "@tanstack/react-query";
import { getRouteApi } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { type Outputs, useTRPC } from "../api/trpc.ts";
import { describeMoment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { LeftOutNotice, nextLookIn, ProgressCard } from "./progress-card.tsx";
import { ResultCards } from "./result-cards.tsx";
import { StageDetails } from "./stage-details.tsx";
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
