import { MessageCircleQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { z } from "zod";
import type { Gate } from "../../../shared/run/run.ts";
import { Button } from "../../ui/button.tsx";
import { Textarea } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { useTabState } from "../../ui/tab-storage.ts";
import { GatePrompt } from "./gate-prompt.tsx";

interface QuestionGateProps {
  gate: Gate;
  busy: boolean;
  error: unknown;
  onAnswer: (answer: { action: "approved" | "rejected"; response?: string }) => void;
}

export function QuestionGate({ gate, busy, error, onAnswer }: QuestionGateProps): ReactNode {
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
