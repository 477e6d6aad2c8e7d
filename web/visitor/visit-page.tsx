import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { ArrowLeft, RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { hasEnded } from "../../shared/run/run.ts";
import { useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { LeftOutNotice, nextLookIn, type Progress, ProgressCard } from "./progress-card.tsx";
import { ResultCards } from "./result-cards.tsx";
import { VisitorFrame, VisitorHeading } from "./visitor-frame.tsx";

const route = getRouteApi("/p/$token/$visitId");

export function VisitPage(): ReactNode {
  const { token, visitId } = route.useParams();
  const { visits } = useTRPC();
  const form = useQuery(visits.form.queryOptions({ token })).data;
  const visit = useQuery(
    visits.get.queryOptions({ token, id: visitId }, { refetchInterval: ({ state }) => nextLookIn(state.data) }),
  );
  const isFutile = (visit.data?.retry ?? "now") !== "now";
  const again = (
    <Button asChild icon={isFutile ? ArrowLeft : RotateCcw}>
      <Link to="/p/$token" params={{ token }}>
        {isFutile ? "Back to the form" : "Run again"}
      </Link>
    </Button>
  );
  return (
    <VisitorFrame wide query={visit}>
      {(run) => (
        <>
          {form && (
            <VisitorHeading app={form} action={hasEnded(run.status) && again}>
              Keep this page’s address to come back. Anyone who has it can see your results.
            </VisitorHeading>
          )}
          <Outcome run={run} owner={form?.owner_name ?? "Its owner"} />
          <LeftOutNotice run={run} />
          <ResultCards results={run.results} path={`/api/public/${token}/runs/${visitId}`} />
          <ProgressCard run={run} />
        </>
      )}
    </VisitorFrame>
  );
}

function Outcome({
  run: { status, left_out, waiting, asleep, unmet, retry, results },
  owner,
}: {
  run: Progress;
  owner: string;
}): ReactNode {
  if (waiting) {
    return (
      <Notice tone="warning" title="A person has to look at this first">
        It goes on as soon as they have. You can close this page meanwhile.
      </Notice>
    );
  }
  if (asleep) {
    return (
      <Notice tone="info" title="This is waiting for a set time, or for a reply">
        It goes on by itself. You can close this page meanwhile.
      </Notice>
    );
  }
  if (status === "failed") {
    return (
      <Notice tone="danger" title="This run did not finish">
        {describeRetry(retry, owner)}
      </Notice>
    );
  }
  if (status === "cancelled") return <Notice>{owner} stopped this run before it finished.</Notice>;
  if (status !== "completed" || left_out > 0 || unmet || results.length > 0) return null;
  return <Notice tone="success">All done. There is nothing to download.</Notice>;
}

function describeRetry(retry: Progress["retry"], owner: string): string {
  if (retry === "tomorrow")
    return `It needed more than this form has left for you today. The limit starts afresh at midnight UTC, and ${owner} can raise it.`;
  if (retry === "after_change")
    return `Running it again as it is will not help. ${owner} can see why, so let them know.`;
  return `${owner} can see why. Try again, or let them know.`;
}
