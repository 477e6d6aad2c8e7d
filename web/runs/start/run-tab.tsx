import { skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { FlaskConical, Lock, PencilRuler, Play } from "lucide-react";
import { type FormEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { FormInput } from "../../../shared/app/field.ts";
import { carryAnswers, defaultInput } from "../../../shared/app/form-input.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { neededSkills } from "../../../shared/app/stage-skills.ts";
import { diffDefinitions } from "../../../shared/change/diff.ts";
import type { CheckedEdition } from "../../../shared/checks/check-run.ts";
import { localToday } from "../../../shared/fields/date.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import { presetOf } from "../../../shared/kinds/tool/data-tools.ts";
import { hasEnded } from "../../../shared/run/run.ts";
import { useApp, useRunningApp } from "../../api/app.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { ConnectNotices, lacksConnects } from "../../connects/connect-notices.tsx";
import { ConsentDialog } from "../../connects/consent-dialog.tsx";
import { useReadiness } from "../../connects/use-connects.ts";
import { AppForm, useFormIssues } from "../../form/form.tsx";
import { useIsUploading } from "../../form/upload.ts";
import { lookOf } from "../../kinds/registry.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { GapNotices } from "../../share/gap-notices.tsx";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Loading } from "../../ui/loading.tsx";
import { Menu } from "../../ui/menu.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { Switch } from "../../ui/switch.tsx";
import { useGoLive } from "../../versions/live/live-provider.tsx";
import { LiveRunLoader } from "../live-run-loader.tsx";
import { reachesOutside } from "../reaches-outside.ts";
import { RunScreen } from "../run-screen.tsx";
import { describeLost, isOvertaken, LOOK_FOR_VERSION_MS, StartNotices, useOpenForm } from "./open-form.tsx";
import { rememberInput } from "./remembered-input.ts";

const route = getRouteApi("/workspace/apps/$appId/run");

export function RunTab(): ReactNode {
  const app = useRunningApp();
  const { run: runId, answers, ...place } = route.useSearch();
  const navigate = route.useNavigate();
  useQuery(useTRPC().apps.get.queryOptions({ id: app.id }, { refetchInterval: LOOK_FOR_VERSION_MS }));
  // The form starts afresh when the address names other answers, but not when a run has just taken them.
  const [form, setForm] = useState({ answers, key: 0 });
  if (answers !== form.answers) setForm({ answers, key: !answers && runId ? form.key : form.key + 1 });
  const runPane = useRef<HTMLDivElement>(null);

  const show = (run: string): unknown => navigate({ search: { run } });

  useEffect(() => {
    // On a phone the run lies below the form.
    if (runId) runPane.current?.scrollIntoView({ block: "nearest" });
  }, [runId]);

  if (app.stages.length === 0) return <NoStages />;
  return (
    <div className="min-h-0 flex-1 overflow-y-auto lg:flex">
      <div className="shrink-0 max-lg:border-b lg:w-85 lg:overflow-y-auto lg:border-r">
        {app.can.run ? <RunForm key={form.key} answersOf={answers} onStarted={show} /> : <CannotRun />}
      </div>
      <div ref={runPane} className="flex min-w-0 flex-1 flex-col">
        {runId ? (
          <div className="flex flex-1 flex-col max-lg:min-h-[calc(100dvh-9rem)] lg:min-h-0">
            <LiveRunLoader key={runId} runId={runId}>
              {(run) => (
                <RunScreen
                  besideForm
                  run={run}
                  place={place}
                  onPlace={(next) => navigate({ search: { run: runId, ...next }, replace: true })}
                  onRerun={show}
                />
              )}
            </LiveRunLoader>
          </div>
        ) : (
          <BeforeRun />
        )}
      </div>
    </div>
  );
}

/** Where the run will appear: what the App will do, and the way back to the last run. */
function BeforeRun(): ReactNode {
  const app = useRunningApp();
  const last = useQuery(useTRPC().runs.latest.queryOptions()).data?.find((run) => run.app_id === app.id);
  return (
    <div className="dotted flex flex-1 overflow-y-auto p-6">
      <div className="m-auto w-full max-w-96 rounded-xl border bg-surface shadow-card">
        <div className="border-b px-4 py-3">
          <h2 className="font-semibold text-md">What happens when you run it</h2>
          <p className="text-muted">You will see each stage work here, live.</p>
        </div>
        <ol className="flex flex-col gap-2.5 px-4 py-3.5">
          {graphOf(app).order.map((stage) => (
            <li key={stage.uid} className="flex items-center gap-2.5">
              <StageIcon kind={stage.stage_type} tool={presetOf(stage)} />
              <span className="flex-1 truncate font-medium">{stageName(stage)}</span>
              <span className="text-muted text-sm">{lookOf(stage.stage_type).label}</span>
            </li>
          ))}
        </ol>
        {last && (
          <div className="flex items-center justify-between gap-3 border-t px-4 py-2.5">
            <span className="text-muted">
              {hasEnded(last.status) ? "You last ran it" : "Still going, started"} {describeMoment(last.created_at)}
            </span>
            <Button asChild size="sm">
              <Link to="/apps/$appId/run" params={{ appId: app.id }} search={{ run: last.id }}>
                Open that run
              </Link>
            </Button>
          </div>
        )}
      </div>
    </div>
  );
}

function CannotRun(): ReactNode {
  const { run_role, owner } = useRunningApp();
  return (
    <EmptyState icon={Lock} title={`Only ${run_role} may run this App`}>
      Ask {owner.name} to change that, or fork it from its Settings tab and run your own copy.
    </EmptyState>
  );
}

function NoStages(): ReactNode {
  const app = useRunningApp();
  const toDesign = (
    <Button asChild variant="primary">
      <Link to="/apps/$appId/design" params={{ appId: app.id }}>
        Open Design
      </Link>
    </Button>
  );
  return (
    <EmptyState icon={PencilRuler} title="Nothing to run yet" action={app.can.edit && toDesign}>
      {app.live_version === null
        ? "This App’s saved version has no stages. Add some on the canvas, then save."
        : `v${app.version} is live, and has no stages. Go live with a version that has some.`}
    </EmptyState>
  );
}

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
  const app = useRunningApp();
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
  const app = useRunningApp();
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
      <GapNotices problems={app.warnings} about="you" />
      <ModelHint />
      <SkillHints />
      <TemplateTriggerHint />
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
  const needsModel = useRunningApp().stages.some(modelCallOf);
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
  const app = useRunningApp();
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
  const app = useRunningApp();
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

/** A template's trigger comes paused, and whoever forks it lands here. */
function TemplateTriggerHint(): ReactNode {
  const { id: appId, template_id } = useRunningApp();
  const { data } = useQuery(useTRPC().triggers.list.queryOptions({ app_id: appId }, { enabled: Boolean(template_id) }));
  const unused = data?.items.find(
    ({ name, enabled, last_event }) => name && !enabled && (!last_event || last_event.outcome === "caught"),
  );
  if (!unused) return null;
  const setUp = (
    <Button asChild size="sm">
      <Link to="/apps/$appId/design" params={{ appId }} search={{ trigger: unused.id }}>
        Set it up
      </Link>
    </Button>
  );
  return (
    <Notice tone="info" title="This App can start by itself" action={setUp}>
      Its trigger “{unused.name}” is not on yet.
    </Notice>
  );
}

/** Tells an editor who has just come from the canvas that the run will go without their edits. */
function UnsavedHint(): ReactNode {
  const app = useApp();
  const goLive = useGoLive();
  const { data: draft } = useQuery(
    useTRPC().drafts.get.queryOptions({ app_id: app.id }, { enabled: app.can.edit, gcTime: 0 }),
  );
  const unsaved = useMemo(() => (draft ? diffDefinitions(draft.base, draft.definition).length : 0), [draft]);
  if (app.can.edit && (app.live_version ?? app.version) < app.version) {
    const action = (
      <Button size="sm" onClick={() => goLive(app.version)}>
        Go live with v{app.version}
      </Button>
    );
    return (
      <Notice tone="info" action={action}>
        This runs v{app.live_version}, which is live. Try later changes in{" "}
        <Link to="/apps/$appId/design" params={{ appId: app.id }} className="link">
          Design
        </Link>
        .
      </Notice>
    );
  }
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

interface FillFromExampleProps {
  form: { app_id: string; version: CheckedEdition };
  /** Only the answers that the example gives. */
  onFill: (answers: FormInput) => void;
}

export function FillFromExample({ form, onFill }: FillFromExampleProps): ReactNode {
  const { examples } = useTRPC();
  const { data: choices = [] } = useQuery(examples.choices.queryOptions(form));
  const fill = useMutation(examples.fill.mutationOptions({ onSuccess: (answers) => onFill(answers) }));
  if (choices.length === 0) return null;
  return (
    <Menu
      align="start"
      items={choices.map(({ uid, name }) => ({ label: name, onSelect: () => fill.mutate({ ...form, uid }) }))}
      trigger={
        <Button size="sm" icon={FlaskConical} busy={fill.isPending} className="self-start">
          Fill from an example
        </Button>
      }
    />
  );
}
