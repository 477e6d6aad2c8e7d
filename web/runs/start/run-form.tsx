import { skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Play } from "lucide-react";
import { type FormEvent, type ReactNode, useMemo, useState } from "react";
import type { FormInput } from "../../../shared/app/field.ts";
import { carryAnswers, defaultInput } from "../../../shared/app/form-input.ts";
import { neededSkills } from "../../../shared/app/stage-skills.ts";
import { diffDefinitions } from "../../../shared/change/diff.ts";
import { localToday } from "../../../shared/fields/date.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import { useApp } from "../../api/app.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { ConnectNotices, lacksConnects } from "../../connects/connect-notices.tsx";
import { ConsentDialog } from "../../connects/consent-dialog.tsx";
import { useReadiness } from "../../connects/use-connects.ts";
import { FillFromExample } from "../../examples/fill-from-example.tsx";
import { AppForm, useFormIssues } from "../../form/form.tsx";
import { useIsUploading } from "../../form/upload.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Loading } from "../../ui/loading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { Switch } from "../../ui/switch.tsx";
import { reachesOutside } from "../reaches-outside.ts";
import { describeLost, isOvertaken, StartNotices, useOpenForm } from "./open-form.tsx";
import { rememberInput } from "./remembered-input.ts";

interface RunFormProps {
  /** The run whose answers it starts from, in place of the last ones. */
  answersOf: string | undefined;
  onStarted: (runId: string) => void;
}

/** What the form starts from. */
interface Earlier {
  input: FormInput;
  dryRun?: boolean;
  /** Where that comes from, or why it does not. */
  notice?: ReactNode;
}

export function RunForm({ answersOf, onStarted }: RunFormProps): ReactNode {
  const app = useApp();
  const { runs } = useTRPCClient();
  // Read once: a newer version or a started run must not take the form away from under its user.
  const [{ version, runId }] = useState({ version: app.version, runId: answersOf });
  const once = { gcTime: 0, staleTime: "static" } as const;
  const last = useQuery(
    useTRPC().runs.lastInput.queryOptions({ app_id: app.id, version }, { ...once, enabled: !runId }),
  );
  const given = useQuery({
    ...once,
    queryKey: ["input-of-run", runId],
    queryFn: runId ? () => runs.inputOf.mutate({ id: runId }) : skipToken,
  });
  if ((runId ? given : last).isPending) return <Loading />;

  function earlier(): Earlier {
    // Without the last answers, the form is still good to use.
    if (!runId) return { input: (app.version === version && last.data) || {} };
    if (!given.data) return { input: {}, notice: <ErrorNotice error={given.error} /> };
    const { input, lost } = carryAnswers(given.data.input_schema, app.input_schema, given.data.input);
    const notice = (
      <Notice tone={lost.length > 0 ? "warning" : "neutral"}>
        Filled in from{" "}
        <Link to="/apps/$appId/runs/$runId" params={{ appId: app.id, runId }} className="link">
          the run that you came from
        </Link>
        . {lost.length > 0 && describeLost(lost)}
      </Notice>
    );
    return { input, dryRun: given.data.dry_run, notice };
  }
  return <FilledForm earlier={earlier()} answersOf={answersOf} onStarted={onStarted} />;
}

function FilledForm({ earlier, answersOf, onStarted }: RunFormProps & { earlier: Earlier }): ReactNode {
  const app = useApp();
  const [trpc, queryClient] = [useTRPC(), useQueryClient()];
  const fields = app.input_schema;
  // Changes to one run's answers are kept apart, so that neither they nor the plain form's show up in the other.
  const form = { id: answersOf ?? app.id, version: app.version, input_schema: fields };
  const { input, change, update, settle } = useOpenForm(form, earlier.input);
  const [dryRun, setDryRun] = useState(earlier.dryRun ?? false);
  const subject = { app_id: app.id, version: app.version };
  const { data: readiness, refetch } = useReadiness(subject, reachesOutside(app));
  const [consenting, setConsenting] = useState(false);
  const uploading = useIsUploading();
  const start = useMutation(
    trpc.runs.start.mutationOptions({
      meta: { inline: true },
      onSuccess(run) {
        // From here on the run remembers the answers, and its files are not offered again.
        rememberInput(form, {});
        settle();
        onStarted(run.id);
      },
      onError: (error) =>
        isOvertaken(error) && queryClient.invalidateQueries(trpc.apps.get.queryFilter({ id: app.id })),
    }),
  );

  const { ref, issues, otherError } = useFormIssues(fields, input, start);

  const run = (): void => start.mutate({ app_id: app.id, expected_version: app.version, input, dry_run: dryRun });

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
      <ErrorHint />
      <ModelHint />
      <SkillHints />
      {readiness && <ConnectNotices subject={subject} readiness={readiness} />}
      <UnsavedHint />
      {answersOf && earlier.notice}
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
      {(reachesOutside(app) || dryRun) && (
        <Switch
          checked={dryRun}
          onChange={setDryRun}
          label="Dry run"
          hint="Reads as usual, but only lists what it would send or change."
        />
      )}
      <StartNotices update={update} error={otherError} />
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

function ModelHint(): ReactNode {
  const needsModel = useApp().stages.some(modelCallOf);
  const isAdmin = useActor().role === "admin";
  const { data } = useQuery(useTRPC().models.status.queryOptions(undefined, { enabled: needsModel }));
  if (!needsModel || data?.configured !== false) return null;
  const setUp = (
    <Button asChild size="sm">
      <Link to="/settings/$section" params={{ section: "models" }}>
        Open Models
      </Link>
    </Button>
  );
  return (
    <Notice tone="warning" title="This App needs a model" action={isAdmin && setUp}>
      None is set up yet, so its agent stages will fail. {!isAdmin && "Ask an admin to add one in Settings."}
    </Notice>
  );
}

/** The App's skills that would fail, told before a model is paid to find out. */
function SkillHints(): ReactNode {
  const app = useApp();
  const isAdmin = useActor().role === "admin";
  const skills = useQuery(useTRPC().workspace.capabilities.queryOptions()).data?.skills;
  if (!skills) return null;
  const setUp = (
    <Button asChild size="sm">
      <Link to="/settings/$section" params={{ section: "skills" }}>
        Open Skills
      </Link>
    </Button>
  );
  return neededSkills(app, skills).map((id) => {
    const skill = skills.find((known) => known.id === id);
    const fault = skill ? skill.notReady : "It is not installed on this server, so a stage that needs it will fail.";
    return (
      fault && (
        <Notice key={id} tone="warning" title={`This App needs the skill ${id}`} action={(isAdmin || !skill) && setUp}>
          {fault}
        </Notice>
      )
    );
  });
}

/** Saving refuses errors, but an imported or restored version may hold some. */
function ErrorHint(): ReactNode {
  const app = useApp();
  const errors = app.warnings.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return null;
  const mend = (
    <Button asChild size="sm">
      <Link to="/apps/$appId/design" params={{ appId: app.id }}>
        Open Design
      </Link>
    </Button>
  );
  return (
    <Notice
      tone="danger"
      title={`This version has ${formatCount(errors.length, "error")}`}
      action={app.can.edit && mend}
    >
      {errors[0]?.message.replaceAll("`", "")} {!app.can.edit && `Ask ${app.owner.name} to mend it.`}
    </Notice>
  );
}

/** Tells an editor who has just come from the canvas that the run will go without their edits. */
function UnsavedHint(): ReactNode {
  const app = useApp();
  const { data: draft } = useQuery(
    useTRPC().drafts.get.queryOptions({ app_id: app.id }, { enabled: app.can.edit, gcTime: 0 }),
  );
  const unsaved = useMemo(() => (draft ? diffDefinitions(draft.base, draft.definition).length : 0), [draft]);
  if (unsaved === 0) return null;
  return (
    <Notice>
      This runs v{app.version}, without the {formatCount(unsaved, "unsaved change")} in{" "}
      <Link to="/apps/$appId/design" params={{ appId: app.id }} className="link">
        Design
      </Link>
      .
    </Notice>
  );
}
