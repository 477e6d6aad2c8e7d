import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { isError } from "../../../../shared/app/validator.ts";
import { reachesOutside } from "../../../runs/reaches-outside.ts";
import { Button } from "../../../ui/button.tsx";
import { Switch } from "../../../ui/switch.tsx";
import { useDraft, useDraftSession } from "../../draft/draft-context.ts";
import { useTrials } from "../trial-context.ts";

export function TryItButton(): ReactNode {
  const { starting, forReal } = useTrials();
  const tryIt = useTryIt();
  return (
    <Button icon={Play} busy={starting?.kind === "app"} onClick={tryIt}>
      {forReal ? "Try it for real" : "Try it"}
    </Button>
  );
}

/** Tries the whole draft, unless it first has errors to mend or a form to fill in. */
export function useTryIt(): () => void {
  const { store } = useDraftSession();
  const { start, hold } = useTrials();
  return () => {
    const { definition, problems } = store.getState();
    if (problems.some(isError)) hold({ kind: "app" }, { kind: "problems" });
    else if (definition.input_schema.length > 0) hold({ kind: "app" }, { kind: "answers", error: null });
    else start({ kind: "app" });
  };
}

export function TestStageButton({ uid }: { uid: string }): ReactNode {
  const { start, starting, forReal } = useTrials();
  return (
    <Button icon={Play} busy={starting?.kind === "stage"} onClick={() => start({ kind: "stage", uid })}>
      {forReal ? "Test for real" : "Test stage"}
    </Button>
  );
}

/** Absent when the draft has nothing that could send. */
export function ForRealSwitch({ hint }: { hint?: string }): ReactNode {
  const { forReal, setForReal } = useTrials();
  const canSend = useDraft(({ content }) => reachesOutside(content));
  return (canSend || forReal) && <Switch checked={forReal} onChange={setForReal} label="Send for real" hint={hint} />;
}
