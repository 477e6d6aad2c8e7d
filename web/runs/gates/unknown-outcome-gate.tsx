import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Gate } from "../../../shared/run/run.ts";
import { Button } from "../../ui/button.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { describeArguments, Excerpt } from "../excerpt.tsx";
import { GatePrompt } from "./gate-prompt.tsx";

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

interface UnknownOutcomeGateProps {
  gate: Gate;
  busy: boolean;
  error: unknown;
  onAnswer: (answer: { action: (typeof CHOICES)[number]["action"] }) => void;
}

export function UnknownOutcomeGate({ gate, busy, error, onAnswer }: UnknownOutcomeGateProps): ReactNode {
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
