import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import {
  ChevronLeft,
  ChevronRight,
  Clock,
  type LucideIcon,
  MessageCircleQuestion,
  ShieldCheck,
  TriangleAlert,
  UserCheck,
} from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { z } from "zod";
import { withPicturesNamed } from "../../../shared/embedded-image.ts";
import type { Gate } from "../../../shared/run/run.ts";
import { useActor } from "../../api/session.ts";
import { type Inputs, type Outputs, useTRPC } from "../../api/trpc.ts";
import { Review } from "../../artifacts/review/review.tsx";
import { forgetReviewsExcept } from "../../artifacts/review/use-review-work.ts";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Input, Textarea } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { useTabState } from "../../ui/tab-storage.ts";
import { describeArguments, Excerpt } from "../excerpt.tsx";
import { usePendingGates } from "../inbox/use-inbox.ts";
import { CallArguments } from "./call-arguments.tsx";
import { GateReviewers } from "./gate-reviewers.tsx";
import { changesSince, ReviewRound } from "./review-round.tsx";
import { SimilarGates } from "./similar-gates.tsx";

const ANY_OF = new Intl.ListFormat("en", { type: "disjunction" });
const MOST_NAMED = 5;

function anyOf(names: string[]): string {
  return names.length > MOST_NAMED ? `one of ${names.length} people` : ANY_OF.format(names);
}

type GateAnswer = Omit<Inputs["gates"]["answer"], "id" | "gate">;

interface GatePanelProps {
  gate: Gate;
  /** Shows another gate of the same list in its place. */
  onOpen?: (gateId: string) => void;
}

/** A pending gate, ready to be answered. */
export function GatePanel(props: GatePanelProps): ReactNode {
  return <OpenGate key={props.gate.id} {...props} />;
}

function OpenGate({ gate, onOpen }: GatePanelProps): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  useForgetClosedReviews(gate.id);
  const address = { id: gate.execution_id, gate: gate.id };
  const details = useQuery(trpc.gates.get.queryOptions(address));
  const mutation = useMutation(
    trpc.gates.answer.mutationOptions({
      meta: { inline: true },
      onSuccess: () => open(details.data?.list?.next),
      onSettled: () => queryClient.invalidateQueries(trpc.gates.pathFilter()),
    }),
  );
  function open(gateId: string | null | undefined): void {
    if (!gateId || !onOpen) return;
    cameThroughList = gateId;
    onOpen(gateId);
  }
  const answer = (given: GateAnswer): void => mutation.mutate({ ...address, ...given });
  const answering = { gate, busy: mutation.isPending || mutation.isSuccess, error: mutation.error, onAnswer: answer };

  return (
    <section aria-label="Waiting for an answer" className="flex min-h-0 flex-1 flex-col">
      {onOpen && details.data?.list && (
        <ListPosition gate={gate} label={details.data.run.item_label} list={details.data.list} onOpen={open} />
      )}
      {details.data?.loop && <ReviewRound loop={details.data.loop} />}
      {gate.kind === "review" && <GateReviewers gate={gate} />}
      {gate.expires_at && (
        <p className="flex shrink-0 items-center gap-2 bg-warning-soft/50 px-4 py-1.5 text-sm text-warning">
          <Clock size={13} />
          Without an answer, this expires {describeMoment(gate.expires_at)}.
        </p>
      )}
      {details.data?.can_answer && details.data.similar > 0 && (
        <SimilarGates
          gate={gate}
          others={details.data.similar}
          loop={details.data.loop}
          rejection={details.data.rejection}
        />
      )}
      <Loaded query={details}>
        {(read) => {
          const { ports, writes, sources, failures, can_answer, reviewers, loop } = read;
          if (reviewers.length === 0)
            return (
              <EmptyState icon={TriangleAlert} tone="warning" title="Nobody can answer this review">
                It never falls to whoever started the run. Pass it on, or ask an admin to add someone to its group.
              </EmptyState>
            );
          if (!can_answer)
            return (
              <EmptyState icon={UserCheck} tone="warning" title={`Waiting for ${anyOf(reviewers)}`}>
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
                  takesChanges={loop?.takes_changes ?? false}
                  rejection={read.rejection}
                  changes={changesSince(read)}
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

/** The gate that the list has just led to. The button that led there is gone, so it takes the focus. */
let cameThroughList: string | undefined;

interface ListPositionProps {
  gate: Gate;
  label: string | null;
  list: NonNullable<Outputs["gates"]["get"]["list"]>;
  onOpen: (gateId: string | null) => void;
}

function ListPosition({ gate, label, list, onOpen }: ListPositionProps): ReactNode {
  const { position, total, left, previous, next } = list;
  const heading = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    if (cameThroughList === gate.id) heading.current?.focus();
  }, [gate.id]);
  if (total === 1) return null;
  return (
    <nav aria-label="Items to review" className="flex shrink-0 items-center gap-1 border-b bg-subtle py-1 pr-2.5 pl-4">
      <p ref={heading} tabIndex={-1} className="mr-auto tabular-nums">
        <b className="font-semibold">
          {position.toLocaleString("en")} of {total.toLocaleString("en")}
        </b>
        <span className="text-muted">
          {" "}
          · item {(gate.item ?? 0) + 1}
          {label && (
            <>
              : <bdi>{label}</bdi>
            </>
          )}{" "}
          · {left.toLocaleString("en")} left to answer
        </span>
      </p>
      <IconButton icon={ChevronLeft} label="Previous to answer" disabled={!previous} onClick={() => onOpen(previous)} />
      <IconButton icon={ChevronRight} label="Next to answer" disabled={!next} onClick={() => onOpen(next)} />
    </nav>
  );
}

function useForgetClosedReviews(openId: string): void {
  const actorId = useActor().id;
  const { data, isFetchedAfterMount, isSuccess, hasNextPage } = usePendingGates();
  const isWhole = isSuccess && isFetchedAfterMount && !hasNextPage && data.every(({ list }) => !list);
  const waiting = isWhole ? data : undefined;
  useEffect(() => {
    if (waiting) forgetReviewsExcept(actorId, [openId, ...waiting.map(({ id }) => id)]);
  }, [actorId, openId, waiting]);
}

interface AnsweringProps {
  gate: Gate;
  busy: boolean;
  error: unknown;
  onAnswer: (answer: GateAnswer) => void;
}

function ApprovalGate({ gate, busy, error, onAnswer }: AnsweringProps): ReactNode {
  const [note = "", setNote] = useTabState(`stagecraft.gate.${gate.id}`, z.string());
  return (
    <GatePrompt icon={ShieldCheck} title="Approve this call?" message={gate.message} error={error}>
      <CallArguments args={gate.call?.arguments} />
      <Labelled label="If you decline, say why" aside="Optional">
        <Input value={note} onChange={(event) => setNote(event.target.value)} />
      </Labelled>
      <div className="flex flex-wrap gap-2">
        <Button variant="primary" disabled={busy} onClick={() => onAnswer({ action: "approved" })}>
          Approve and send
        </Button>
        <Button disabled={busy} onClick={() => onAnswer({ action: "rejected", response: note.trim() || undefined })}>
          Decline
        </Button>
      </div>
    </GatePrompt>
  );
}

function QuestionGate({ gate, busy, error, onAnswer }: AnsweringProps): ReactNode {
  const [response = "", setResponse] = useTabState(`stagecraft.gate.${gate.id}`, z.string());
  return (
    <GatePrompt icon={MessageCircleQuestion} title="This stage has a question" message={gate.message} error={error}>
      <Labelled label="Your answer">
        <Textarea rows={3} value={response} onChange={(event) => setResponse(event.target.value)} />
      </Labelled>
      <div className="flex flex-wrap gap-2">
        <Button
          variant="primary"
          disabled={busy || !response.trim()}
          onClick={() => onAnswer({ action: "approved", response })}
        >
          Answer and continue
        </Button>
        <Button disabled={busy} onClick={() => onAnswer({ action: "rejected" })}>
          Stop
        </Button>
      </div>
    </GatePrompt>
  );
}

const STOP = { action: "rejected", label: "Stop", meaning: "End the run and send nothing more." } as const;

const CHOICES = [
  { action: "done", label: "It happened", meaning: "Go on without sending it again." },
  { action: "retry", label: "Run it again", meaning: "Send it again. If it did arrive, it happens twice." },
  STOP,
] as const;

/** For a call that has not been sent, but is like one that has. */
const REPEAT_CHOICES = [
  { action: "done", label: "Same call", meaning: "Leave it unsent, and go on with the earlier call’s answer." },
  { action: "retry", label: "New call", meaning: "Send it as well." },
  STOP,
] as const;

function UnknownOutcomeGate({ gate, busy, error, onAnswer }: AnsweringProps): ReactNode {
  const isUnsent = gate.call?.earlier_arguments !== undefined;
  const title = isUnsent ? "Is this a new call?" : "Did this call go through?";
  return (
    <GatePrompt icon={TriangleAlert} title={title} message={gate.message} error={error}>
      {gate.call && (
        <figure className="flex flex-col gap-1">
          <figcaption className="text-muted">
            <b className="font-semibold text-ink">{gate.call.tool}</b>, {isUnsent ? "held back" : "left unanswered"}{" "}
            {describeMoment(gate.created_at)}
          </figcaption>
          <Excerpt text={describeArguments(gate.call.arguments)} />
        </figure>
      )}
      {/* None of these is the safe default, so none is dressed as one. */}
      {(isUnsent ? REPEAT_CHOICES : CHOICES).map(({ action, label, meaning }) => (
        <div key={action} className="flex items-center gap-3">
          <Button
            className="w-28"
            disabled={busy}
            aria-describedby={`${gate.id}-${action}`}
            onClick={() => onAnswer({ action })}
          >
            {label}
          </Button>
          <span id={`${gate.id}-${action}`} className="text-muted">
            {meaning}
          </span>
        </div>
      ))}
    </GatePrompt>
  );
}

interface GatePromptProps {
  icon: LucideIcon;
  title: string;
  message: string;
  error: unknown;
  children: ReactNode;
}

/** The frame of a gate that asks one thing. */
function GatePrompt({ icon: Icon, title, message, error, children }: GatePromptProps): ReactNode {
  return (
    <div className="flex min-h-0 flex-1 gap-2.5 overflow-y-auto p-4">
      <span className="flex size-6.5 shrink-0 items-center justify-center rounded-md bg-human/11 text-human">
        <Icon size={15} />
      </span>
      <div className="flex h-fit min-w-0 max-w-160 flex-1 flex-col gap-3">
        <div>
          <h2 className="mt-0.75 font-semibold text-md">{title}</h2>
          <p className="wrap-anywhere mt-1 whitespace-pre-wrap">{message}</p>
        </div>
        {children}
        <ErrorNotice error={error} />
      </div>
    </div>
  );
}
