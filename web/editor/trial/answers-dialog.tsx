import { useMutation } from "@tanstack/react-query";
import { Play, WandSparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { FormInput } from "../../../shared/app/field.ts";
import { answersFor } from "../../../shared/app/form-input.ts";
import { localToday } from "../../../shared/fields/date.ts";
import { useApp } from "../../api/app.ts";
import { refusalOf } from "../../api/refusal.ts";
import { useTRPC } from "../../api/trpc.ts";
import { AppForm } from "../../form/form.tsx";
import { useIsUploading } from "../../form/upload.ts";
import { rememberedInput, rememberInput } from "../../runs/start/remembered-input.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { useDraft } from "../draft/draft-context.ts";
import { ForRealSwitch } from "./start/controls.tsx";
import { SAMPLE_ITEMS, type Trial, useLastResults, useTrials } from "./trial-context.ts";

/** `error` is the refusal of the answers last sent, if there was one. */
export function AnswersDialog({ trial, error }: { trial: Trial; error: unknown }): ReactNode {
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
