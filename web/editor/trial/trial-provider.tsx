import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Play, WandSparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import { answersFor } from "../../../shared/app/form-input.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { FORM } from "../../../shared/app/stage.ts";
import { localToday } from "../../../shared/fields/date.ts";
import { useApp } from "../../api/app.ts";
import { refusalOf } from "../../api/refusal.ts";
import { type Inputs, useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { AppForm } from "../../form/form.tsx";
import { useIsUploading } from "../../form/upload.ts";
import { rememberedInput, rememberInput } from "../../runs/start/remembered-input.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { useDraft, useDraftActions, useDraftSession } from "../draft/draft-context.ts";
import { ForRealSwitch } from "./start/controls.tsx";
import {
  type Obstacle,
  type Trial,
  TrialContext,
  type Trials,
  useLastResults,
  useTrialAddress,
  useTrials,
} from "./trial-context.ts";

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

/** How many items of each `for_each` a trial takes. */
const SAMPLE_ITEMS = 5;

type Launch = (trial: Trial, choices: { input: FormInput | undefined; forReal: boolean }) => Promise<void>;

/** Starts a test run of the draft as it is on screen, and puts that run in the address. */
function useLaunch(): Launch {
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const { appId, actions } = useDraftSession();
  const address = useTrialAddress();

  async function lastAnswers({ input_schema }: AppDefinition): Promise<FormInput> {
    const { answers } = await queryClient.ensureQueryData(trpc.trials.last.queryOptions({ app_id: appId }));
    return rememberedInput({ id: appId, input_schema }, localToday(), answersFor(input_schema, answers));
  }

  /** A replaced dry run would otherwise go on spending, or wait in the Inbox. One that sends is left to finish. */
  function cancelReplaced(id: string): void {
    const run = queryClient.getQueryData(trpc.runs.get.queryKey({ id }));
    if (run?.is_test && run.dry_run) client.runs.cancel.mutate({ id }).catch(() => undefined);
  }

  return async (trial, { input, forReal }) => {
    await actions.flush();
    const definition = actions.current();
    const scope = scopeOf(trial, definition);
    const run = await client.runs.start.mutate({
      app_id: appId,
      is_test: true,
      dry_run: !forReal,
      max_items: SAMPLE_ITEMS,
      input: input ?? (trial.kind === "retry" ? undefined : await lastAnswers(definition)),
      ...scope,
    });
    if (trial.kind === "stage") trial.onStarted?.(run.id);
    if (address.runId) cancelReplaced(address.runId);
    await address.show(run.id, scope.only_stage);
  };
}

function scopeOf(trial: Trial, definition: AppDefinition): Partial<Inputs["runs"]["start"]> {
  const idOf = (uid: string): string => {
    const stage = graphOf(definition).byUid.get(uid);
    if (!stage) throw new Error("That stage is no longer in the draft. Try the whole App instead.");
    return stage.id;
  };
  switch (trial.kind) {
    case "app":
      return {};
    case "stage":
      return { only_stage: idOf(trial.uid) };
    case "retry":
      return { prior_execution_id: trial.runId, start_from_stage: idOf(trial.from) };
  }
}
