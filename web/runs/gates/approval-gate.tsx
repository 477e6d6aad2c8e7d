import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { z } from "zod";
import type { Gate } from "../../../shared/run/run.ts";
import { Button } from "../../ui/button.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { useTabState } from "../../ui/tab-storage.ts";
import { CallArguments } from "./call-arguments.tsx";
import { GatePrompt } from "./gate-prompt.tsx";

interface ApprovalGateProps {
  gate: Gate;
  busy: boolean;
  error: unknown;
  onAnswer: (answer: { action: "approved" | "rejected"; response?: string }) => void;
}

export function ApprovalGate({ gate, busy, error, onAnswer }: ApprovalGateProps): ReactNode {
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
