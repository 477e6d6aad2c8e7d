import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Clock, UserCheck } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { withPicturesNamed } from "../../../shared/embedded-image.ts";
import type { Gate } from "../../../shared/run/run.ts";
import { useActor } from "../../api/session.ts";
import { type Inputs, useTRPC } from "../../api/trpc.ts";
import { Review } from "../../artifacts/review/review.tsx";
import { forgetReviewsExcept } from "../../artifacts/review/use-review-work.ts";
import { EmptyState } from "../../ui/empty-state.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { usePendingGates } from "../inbox/use-pending-gates.ts";
import { ApprovalGate } from "./approval-gate.tsx";
import { QuestionGate } from "./question-gate.tsx";
import { SimilarGates } from "./similar-gates.tsx";
import { UnknownOutcomeGate } from "./unknown-outcome-gate.tsx";

const ANY_OF = new Intl.ListFormat("en", { type: "disjunction" });
type GateAnswer = Omit<Inputs["gates"]["answer"], "id" | "gate">;

/** A pending gate, ready to be answered. */
export function GatePanel({ gate }: { gate: Gate }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  useForgetClosedReviews(gate.id);
  const address = { id: gate.execution_id, gate: gate.id };
  const details = useQuery(trpc.gates.get.queryOptions(address));
  const mutation = useMutation(
    trpc.gates.answer.mutationOptions({
      meta: { inline: true },
      onSettled: () => queryClient.invalidateQueries(trpc.gates.pathFilter()),
    }),
  );
  const answer = (given: GateAnswer): void => mutation.mutate({ ...address, ...given });
  const answering = { gate, busy: mutation.isPending || mutation.isSuccess, error: mutation.error, onAnswer: answer };

  return (
    <section aria-label="Waiting for an answer" className="flex min-h-0 flex-1 flex-col">
      {gate.expires_at && (
        <p className="flex shrink-0 items-center gap-2 bg-warning-soft/50 px-4 py-1.5 text-sm text-warning">
          <Clock size={13} />
          Without an answer, this expires {describeMoment(gate.expires_at)}.
        </p>
      )}
      {details.data?.can_answer && details.data.similar > 0 && (
        <SimilarGates gate={gate} others={details.data.similar} />
      )}
      <Loaded query={details}>
        {({ ports, writes, sources, failures, can_answer, reviewers }) => {
          if (!can_answer)
            return (
              <EmptyState icon={UserCheck} tone="warning" title={`Waiting for ${ANY_OF.format(reviewers)}`}>
                It is in their Inbox: {withPicturesNamed(gate.message)}
              </EmptyState>
            );
          switch (gate.kind) {
            case "review":
              return (
                <Review
                  gate={gate}
                  ports={ports}
                  writes={writes}
                  sources={sources}
                  failures={failures}
                  onAnswer={(given) => mutation.mutateAsync({ ...address, ...given })}
                />
              );
            case "question":
              return <QuestionGate {...answering} />;
            case "approval":
              return <ApprovalGate {...answering} />;
            case "unknown_outcome":
              return <UnknownOutcomeGate {...answering} />;
          }
        }}
      </Loaded>
    </section>
  );
}

function useForgetClosedReviews(openId: string): void {
  const actorId = useActor().id;
  const { data, isFetchedAfterMount, isSuccess, hasNextPage } = usePendingGates();
  const waiting = isSuccess && isFetchedAfterMount && !hasNextPage ? data : undefined;
  useEffect(() => {
    if (waiting) forgetReviewsExcept(actorId, [openId, ...waiting.map(({ id }) => id)]);
  }, [actorId, openId, waiting]);
}
