import { useMutation } from "@tanstack/react-query";
import { Play, WandSparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import { answersFor } from "../../../shared/app/form-input.ts";
import { FORM } from "../../../shared/app/stage.ts";
import { localToday } from "../../../shared/fields/date.ts";
import { useApp } from "../../api/app.ts";
import { refusalOf } from "../../api/refusal.ts";
import { useTRPC } from "../../api/trpc.ts";
import { AppForm } from "../../form/form.tsx";
import { useIsUploading } from "../../form/upload.ts";
import { rememberedInput, rememberInput } from "../../runs/start/remembered-input.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { useDraft, useDraftActions } from "../draft/draft-context.ts";
import { ForRealSwitch } from "./start/controls.tsx";
import { SAMPLE_ITEMS, useLaunch } from "./start/use-launch.ts";
import { type Obstacle, type Trial, TrialContext, type Trials, useLastResults, useTrials } from "./trial-context.ts";

export function TrialProvider({ children }: { children: ReactNode }): ReactNode {
  const { current } = useDraftActions();
  const launch = useLaunch();
  const [forReal, setForReal] = useState(false);
  const [held, setHeld] = useState<Trials["held"]>();
  const { mutate, isPending, variables } = useMutation({
    mutationFn: ({ trial, input }: { trial: Trial; input?: FormInput }) => launch(trial, { input, forReal }),
    onSuccess: () => setHeld(undefined),
    onError: (error, { trial }) => setHeld({ trial, obstacle: obstacleOf(error, current()) }),
  });
  const trials: Trials = {
    forReal,
    setForReal,
    starting: isPending ? variables.trial : undefined,
    held,
    hold: (trial, obstacle) => setHeld({ trial, obstacle }),
    dismiss: () => setHeld(undefined),
    start: (trial, input) => mutate({ trial, input }),
  };
  return (
    <TrialContext value={trials}>
      {children}
      {held?.obstacle.kind === "answers" && <AnswersDialog trial={held.trial} error={held.obstacle.error} />}
    </TrialContext>
  );
}

/** Tells from the paths of a refusal's issues what can be done about it. */
function obstacleOf(error: unknown, definition: AppDefinition): Obstacle {
  const refusal = refusalOf(error);
  const paths = refusal?.issues.map(({ path }) => path) ?? [];
  if (paths.some((path) => path.startsWith(`${FORM}.`))) return { kind: "answers", error };

  const stages = paths.flatMap((path) => definition.stages[Number(/^stages\[(\d+)]/.exec(path)?.[1])]?.uid ?? []);
  if (refusal?.code === "invalid" && paths.some((path) => /^(stages|input_schema)\b/.test(path))) {
    return { kind: "problems", stages };
  }
  // A pin's refusal is about one stage. A re-run's has a message of its own, above its misfits.
  if (refusal?.code === "conflict" && stages[0] && refusal.issues[0]?.message === refusal.message) {
    return { kind: "pin", uid: stages[0], message: refusal.message };
  }
  return { kind: "refused", error };
}

/** `error` is the refusal of the answers last sent, if there was one. */
function AnswersDialog({ trial, error }: { trial: Trial; error: unknown }): ReactNode {
  const { start, starting, dismiss } = useTrials();
  const app = useApp();
  const fields = useDraft(({ content }) => content.input_schema);
  const loops = useDraft(({ content }) => content.stages.some((stage) => stage.for_each));
  const form = { id: app.id, input_schema: fields };
  const uploading = useIsUploading();

  const remembered = rememberedInput(form, localToday(), answersFor(fields, useLastResults()?.answers ?? []));
  const [edited, setEdited] = useState<FormInput>();
  // Someone else may remove a field while this is open, and the server refuses an answer that has no field.
  const input = Object.fromEntries(
    Object.entries(edited ?? remembered).filter(([id]) => fields.some((field) => field.id === id)),
  );
  const [changed, setChanged] = useState<string[]>([]);
  const issues = refusalOf(error)?.issues.filter(({ path }) => !changed.includes(path.split(/[.[]/)[1] ?? ""));

  function change(next: FormInput): void {
    setChanged([...changed, ...Object.keys(next).filter((id) => next[id] !== input[id] && !changed.includes(id))]);
    setEdited(next);
    rememberInput(form, next);
  }

  function submit(): void {
    if (uploading || starting) return;
    setChanged([]);
    start(trial, input);
  }

  const sample = useMutation(
    useTRPC().templates.sample.mutationOptions({ onSuccess: (answers) => change({ ...input, ...answers }) }),
  );
  const { template_id } = app;
  return (
    <Dialog
      title={trial.kind === "stage" ? "Answers for this test" : "Try the draft"}
      description={`Fill in the form as someone running the App would.${loops ? ` A stage that runs for each item takes the first ${SAMPLE_ITEMS}.` : ""}`}
      onClose={dismiss}
      onSubmit={submit}
      actions={
        template_id && (
          <Button
            variant="ghost"
            icon={WandSparkles}
            busy={sample.isPending}
            onClick={() => sample.mutate({ id: template_id })}
            className="mr-auto -ml-2.5"
          >
            Use sample answers
          </Button>
        )
      }
      submit={{ label: "Start the test", icon: Play, busy: starting !== undefined, disabled: uploading }}
    >
      <AppForm fields={fields} value={input} onChange={change} issues={issues} />
      <ForRealSwitch hint="While this is off, a test only lists what it would send or change." />
    </Dialog>
  );
}
