import { useMutation, useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { type FormEvent, type ReactNode, useState } from "react";
import type { FormInput } from "../../../shared/app/field.ts";
import { defaultInput } from "../../../shared/app/form-input.ts";
import { useApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { ConnectNotices, lacksConnects } from "../../connects/connect-notices.tsx";
import { ConsentDialog } from "../../connects/consent-dialog.tsx";
import { useReadiness } from "../../connects/use-connects.ts";
import { FillFromExample } from "../../examples/fill-from-example.tsx";
import { AppForm } from "../../form/form.tsx";
import { localToday } from "../../form/local-today.ts";
import { useIsUploading } from "../../form/upload-file.ts";
import { useFormIssues } from "../../form/use-form-issues.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Loading } from "../../ui/loading.tsx";
import { Switch } from "../../ui/switch.tsx";
import { reachesOutside } from "../reaches-outside.ts";
import { ModelHint, SkillHints, UnsavedHint } from "./form-hints.tsx";
import { rememberedInput, rememberInput } from "./remembered-input.ts";

interface RunFormProps {
  onStarted: (runId: string) => void;
}

export function RunForm({ onStarted }: RunFormProps): ReactNode {
  const app = useApp();
  const last = useQuery(
    useTRPC().runs.lastInput.queryOptions({ app_id: app.id, version: app.version }, { gcTime: 0, staleTime: "static" }),
  );
  // Without the last answers, the form is still good to use.
  return last.isPending ? <Loading /> : <FilledForm last={last.data ?? {}} onStarted={onStarted} />;
}

function FilledForm({ last, onStarted }: RunFormProps & { last: FormInput }): ReactNode {
  const app = useApp();
  const fields = app.input_schema;
  const [input, setInput] = useState(() => rememberedInput(app, localToday(), last));
  const [dryRun, setDryRun] = useState(false);
  const subject = { app_id: app.id, version: app.version };
  const { data: readiness, refetch } = useReadiness(subject, reachesOutside(app));
  const [consenting, setConsenting] = useState(false);
  const uploading = useIsUploading();
  const start = useMutation(
    useTRPC().runs.start.mutationOptions({
      meta: { inline: true },
      onSuccess(run) {
        // From here on the run remembers the answers, and its files are not offered again.
        rememberInput(app, {});
        onStarted(run.id);
      },
    }),
  );

  const { ref, issues, otherError } = useFormIssues(fields, input, start);

  function change(next: FormInput): void {
    setInput(next);
    rememberInput(app, next);
  }

  const run = (): void => start.mutate({ ...subject, input, dry_run: dryRun });

  // Asked again at the click: the first answer may still be on its way, or older than someone's edit.
  // The button stays enabled meanwhile, so that the dialog can hand the focus back to it.
  const check = useMutation({
    mutationFn: () => refetch(),
    onSuccess({ data }): void {
      if (data?.consent?.required && !lacksConnects(data)) setConsenting(true);
      else run();
    },
  });

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (!reachesOutside(app)) run();
    else if (!check.isPending) check.mutate();
  }

  return (
    <form ref={ref} noValidate aria-label={`Run ${app.name}`} onSubmit={submit} className="flex flex-col gap-4 p-4">
      {app.description && <p className="wrap-anywhere text-muted">{app.description}</p>}
      <ModelHint />
      <SkillHints />
      {readiness && <ConnectNotices subject={subject} readiness={readiness} />}
      <UnsavedHint />
      {fields.length > 0 && (
        <FillFromExample
          form={subject}
          onFill={(answers) => change({ ...defaultInput(fields, localToday()), ...answers })}
        />
      )}
      {fields.length > 0 && (
        <AppForm
          fields={fields}
          value={input}
          onChange={change}
          issues={issues}
          defaults={defaultInput(fields, localToday())}
        />
      )}
      {reachesOutside(app) && (
        <Switch
          checked={dryRun}
          onChange={setDryRun}
          label="Dry run"
          hint="Reads as usual, but only lists what it would send or change."
        />
      )}
      <ErrorNotice error={otherError} />
      <Button type="submit" variant="primary" size="lg" icon={Play} busy={start.isPending} disabled={uploading}>
        {dryRun ? "Start a dry run" : "Run"}
      </Button>
      {consenting && (
        <ConsentDialog
          subject={subject}
          appName={app.name}
          owner={app.owner}
          onClose={() => setConsenting(false)}
          onAllowed={run}
        />
      )}
    </form>
  );
}
