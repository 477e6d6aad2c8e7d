import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { toast } from "sonner";
import { withPicturesNamed } from "../../../shared/embedded-image.ts";
import type { Gate } from "../../../shared/run/run.ts";
import { useActor } from "../../api/session.ts";
import { type Inputs, type Outputs, useTRPC } from "../../api/trpc.ts";
import { ConfirmRejection, type Rejection } from "../../artifacts/review/rejection.tsx";
import { hasReviewEdits } from "../../artifacts/review/use-review-work.ts";
import { Button } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { useLastingDialog } from "../../ui/lasting-dialog.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { describeArguments, Excerpt } from "../excerpt.tsx";
import { useGateSubject } from "../inbox/use-gate-subject.ts";
import { CallArguments } from "./call-arguments.tsx";
import { describeLastRequest, type GateLoop } from "./review-round.tsx";

type Listing = Outputs["gates"]["similar"];
type ListedGate = Listing["gates"][number];

interface Question {
  noun: string;
  advice: string;
  takesNote?: boolean;
  choices: { action: Inputs["gates"]["answerSimilar"]["action"]; label: string; isMain?: boolean }[];
}

const STOP = { action: "rejected", label: "Stop" } as const;

const QUESTIONS = {
  review: {
    noun: "review",
    advice: "Those that you approve go on as they stand, with no edits.",
    takesNote: true,
    choices: [
      { action: "rejected", label: "Reject" },
      { action: "approved", label: "Approve", isMain: true },
    ],
  },
  approval: {
    noun: "call",
    advice: "Those that you approve are sent as they are shown here.",
    takesNote: true,
    choices: [
      { action: "rejected", label: "Decline" },
      { action: "approved", label: "Approve and send", isMain: true },
    ],
  },
  unanswered: {
    noun: "call",
    advice:
      "Check with the service first: a call that did arrive happens twice if you run it again. Stop ends the whole run, with its unticked calls.",
    choices: [STOP, { action: "retry", label: "Run them again" }, { action: "done", label: "They happened" }],
  },
  heldBack: {
    noun: "call",
    advice:
      "Each is like a call that was made before. New calls are sent as well, and the same ones are left unsent. Stop ends the whole run.",
    choices: [STOP, { action: "retry", label: "New calls" }, { action: "done", label: "Same calls" }],
  },
} satisfies Record<string, Question>;

interface SimilarGatesProps {
  gate: Gate;
  others: number;
  loop: GateLoop | null;
  rejection: Rejection | null;
}

/** Offers to answer a gate together with the others that ask the same. */
export function SimilarGates({ gate, others, loop, rejection }: SimilarGatesProps): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  // Someone else may answer this gate meanwhile, and the others are then still to be answered.
  const show = useLastingDialog();
  // Read once and never refreshed, so that a gate which opens later cannot slip into a list that has been looked over.
  const listing = useMutation({
    mutationFn: () =>
      queryClient.fetchQuery(
        trpc.gates.similar.queryOptions({ id: gate.execution_id, gate: gate.id }, { staleTime: 0, gcTime: 0 }),
      ),
    onSuccess: (listed) =>
      show(
        <AnswerTogether gate={gate} loop={loop} rejection={rejection} listing={listed} onClose={() => show(null)} />,
      ),
  });
  return (
    <div className="flex shrink-0 items-center justify-between gap-3 border-b bg-subtle px-4 py-1.5">
      <span>{formatCount(others, "more like this is", "more like this are")} waiting for you</span>
      <Button size="sm" busy={listing.isPending} onClick={() => listing.mutate()}>
        Answer together…
      </Button>
    </div>
  );
}

function withRequests(loop: GateLoop, gates: Gate[]): Question {
  const { advice, choices, ...question } = QUESTIONS.review;
  const isAtLimit = gates.some(({ round = 1 }) => round >= loop.max_rounds);
  const limit = isAtLimit ? ` In round ${loop.max_rounds}, the last, ${describeLastRequest(loop)}.` : "";
  return {
    ...question,
    advice: `${advice} To request changes, write a note, which each of them gets.${limit}`,
    choices: [...choices.slice(0, 1), { action: "changes_requested", label: "Request changes" }, ...choices.slice(1)],
  };
}

function questionOf({ kind, call }: Gate): Question {
  if (kind === "unknown_outcome")
    return call?.earlier_arguments === undefined ? QUESTIONS.unanswered : QUESTIONS.heldBack;
  return kind === "approval" ? QUESTIONS.approval : QUESTIONS.review;
}

interface AnswerTogetherProps {
  gate: Gate;
  loop: GateLoop | null;
  rejection: Rejection | null;
  listing: Listing;
  onClose: () => void;
}

function AnswerTogether({ gate, loop, rejection, listing: { gates, total }, onClose }: AnswerTogetherProps): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const actorId = useActor().id;
  const { noun, advice, takesNote, choices } = loop?.takes_changes ? withRequests(loop, gates) : questionOf(gate);
  // Approving an edited review here would send it on without its edits.
  const [offered] = useState(() => gates.map(({ id }) => id).filter((id) => !hasReviewEdits(actorId, id)));
  const [chosen, setChosen] = useState(() => new Set(offered));
  const [note, setNote] = useState("");
  const [isConfirming, setConfirming] = useState(false);
  const lastTicked = useRef<string>(undefined);
  const answer = useMutation(
    trpc.gates.answerSimilar.mutationOptions({
      meta: { inline: true },
      onSuccess({ answered, skipped }): void {
        const gone = skipped.length > 0 ? ` ${formatCount(skipped.length, "was", "were")} no longer waiting.` : "";
        toast(`Answered ${formatCount(answered.length, noun)}.${gone}`);
        onClose();
      },
      onSettled: () => queryClient.invalidateQueries(trpc.gates.pathFilter()),
    }),
  );

  function tick(id: string, checked: boolean, isRange: boolean): void {
    const ends = [id, (isRange && lastTicked.current) || id].map((end) => offered.indexOf(end));
    const range = offered.slice(Math.min(...ends), Math.max(...ends) + 1);
    lastTicked.current = id;
    setChosen(new Set(checked ? [...chosen, ...range] : [...chosen].filter((each) => !range.includes(each))));
  }

  const runs = new Set(gates.map(({ execution_id }) => execution_id)).size;
  const address = { id: gate.execution_id, gate: gate.id };
  const send = (action: Question["choices"][number]["action"]): void =>
    answer.mutate({ ...address, gates: [...chosen], action, response: note.trim() || undefined });
  const stop = rejection &&
    rejection.ends !== "item" && { ...rejection, withdraws: rejection.withdraws + 1 - chosen.size };
  return (
    <Dialog
      wide
      title={`Answer ${formatCount(gates.length, noun)}${gate.call ? ` to ${gate.call.tool}` : ""} together`}
      description={rejection?.ends === "item" ? `${advice} Only those that you reject are left out.` : advice}
      onClose={onClose}
      actions={
        <>
          {answer.error && (
            <div className="w-full">
              <ErrorNotice error={answer.error} />
            </div>
          )}
          {takesNote && (
            <Input
              aria-label="Note"
              placeholder="Add a note"
              value={note}
              onChange={(event) => setNote(event.target.value)}
              className="min-h-7.5 flex-1 basis-48"
            />
          )}
          {choices.map(({ action, label, isMain }) => (
            <Button
              key={action}
              variant={isMain ? "primary" : "secondary"}
              disabled={answer.isPending || chosen.size === 0 || (action === "changes_requested" && !note.trim())}
              busy={answer.isPending && answer.variables.action === action}
              onClick={() => (action === "rejected" && stop ? setConfirming(true) : send(action))}
            >
              {label} ({chosen.size.toLocaleString("en")})
            </Button>
          ))}
        </>
      }
    >
      {isConfirming && stop && (
        <ConfirmRejection rejection={stop} onReject={() => send("rejected")} onClose={() => setConfirming(false)} />
      )}
      <div className="flex min-h-0 flex-col rounded-lg border">
        <div className="flex shrink-0 flex-wrap justify-between gap-x-3 rounded-t-lg border-b bg-subtle px-3 py-1.5">
          <Checkbox
            label="Select all"
            checked={chosen.size > 0 && chosen.size === offered.length}
            onChange={(checked) => setChosen(new Set(checked ? offered : []))}
          />
          <span className="text-muted">
            {joinFacts(
              `${chosen.size.toLocaleString("en")} selected`,
              runs > 1 && `from ${formatCount(runs, "run")}`,
              total > gates.length && `${(total - gates.length).toLocaleString("en")} more not shown`,
            )}
          </span>
        </div>
        <ul aria-label="To be answered" className="min-h-0 divide-y overflow-y-auto">
          {gates.map((each) => (
            <GateRow
              key={each.id}
              gate={each}
              showsMessage={each.message !== gate.message || gate.kind === "review"}
              checked={chosen.has(each.id)}
              isEdited={!offered.includes(each.id)}
              onTick={(checked, isRange) => tick(each.id, checked, isRange)}
            />
          ))}
        </ul>
      </div>
    </Dialog>
  );
}

interface GateRowProps {
  gate: ListedGate;
  showsMessage: boolean;
  checked: boolean;
  isEdited: boolean;
  onTick: (checked: boolean, isRange: boolean) => void;
}

function GateRow({ gate, showsMessage, checked, isEdited, onTick }: GateRowProps): ReactNode {
  const { label, origin } = useGateSubject(gate, gate.run);
  const isRange = useRef(false);
  return (
    <li className="flex flex-col gap-1 px-3 py-2">
      <div className="flex items-center justify-between gap-3">
        <Checkbox
          className="min-w-0"
          label={<bdi className="truncate font-medium">{label.title}</bdi>}
          checked={checked}
          disabled={isEdited}
          onClick={({ shiftKey }) => {
            isRange.current = shiftKey;
          }}
          onChange={(now) => onTick(now, isRange.current)}
        />
        <span className="shrink-0 text-muted text-sm">
          {isEdited
            ? "Edited, so answer it on its own"
            : joinFacts(
                gate.item !== null && gate.run.excerpt !== null && `Item ${gate.item + 1}`,
                gate.round !== undefined && `Round ${gate.round}`,
                origin,
              )}
        </span>
      </div>
      <div className="flex flex-col gap-1 pl-5.5 empty:hidden">
        {showsMessage && gate.message && <p className="wrap-anywhere text-muted">{withPicturesNamed(gate.message)}</p>}
        {gate.call &&
          (gate.kind === "approval" ? (
            <CallArguments args={gate.call.arguments} />
          ) : (
            <Excerpt text={describeArguments(gate.call.arguments)} />
          ))}
      </div>
    </li>
  );
}
