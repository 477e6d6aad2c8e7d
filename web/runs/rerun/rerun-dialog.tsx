import { keepPreviousData, type UseQueryResult, useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { RotateCcw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Field, type FieldValue, type FormInput, fieldValueSchema } from "../../../shared/app/field.ts";
import { defaultInput, visibleFields } from "../../../shared/app/form-input.ts";
import { type Frame, framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { FORM, type Stage, stageName } from "../../../shared/app/stage.ts";
import { localToday } from "../../../shared/fields/date.ts";
import { stringifyJson } from "../../../shared/json.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import type { Issue } from "../../../shared/result.ts";
import type { Revision } from "../../../shared/run/run.ts";
import { type App, runningVersion, useApp } from "../../api/app.ts";
import { refusalOf } from "../../api/refusal.ts";
import { type Outputs, useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { AppForm } from "../../form/form.tsx";
import { type UploadTarget, UploadTargetContext, useIsUploading, useUploadTarget } from "../../form/upload.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice, IssueList } from "../../ui/error-notice.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loading } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";
import { Switch } from "../../ui/switch.tsx";
import { useTabState } from "../../ui/tab-storage.ts";
import { useSettled } from "../../ui/use-settled.ts";
import { EffectList } from "../effect-list.tsx";
import { type LiveRun, nameOfStage } from "../live-run.ts";
import { reachesOutside } from "../reaches-outside.ts";

const BEGINNING = "";
const DRAFT = 0;

interface RerunDialogProps {
  run: LiveRun;
  /** The id, in that run, of the stage to offer as the start. */
  from: string | null;
  /** The id of a revision to offer in place of its original. */
  revision?: string;
  onStarted: (runId: string) => void;
  onClose: () => void;
}

export function RerunDialog({ run, from, revision, onStarted, onClose }: RerunDialogProps): ReactNode {
  const trpc = useTRPC();
  const app = useApp();
  const offersDraft = run.is_test && app.can.edit;
  // The version that mends a failure may have been saved elsewhere since this page opened.
  const { isFetchedAfterMount: isFresh } = useQuery(trpc.apps.get.queryOptions({ id: app.id }));
  const [chosenVersion, setVersion] = useState(offersDraft && run.app_version === null ? DRAFT : null);
  const version = chosenVersion ?? runningVersion(app);
  // A uid, so that the choice holds in a version where the stage has another id.
  const [fromUid, setFromUid] = useState(graphOf(run.definition).byId.get(from ?? "")?.uid ?? BEGINNING);
  const [dryRun, setDryRun] = useState(run.dry_run);

  const target = useDefinition(app.id, version);
  const stages = target.data ? graphOf(target.data).order : [];
  const startStage = stages.find(({ uid }) => uid === fromUid);
  const { revisions, isKnown, error: revisionsError, controls } = useRevisionChoices(run, startStage?.uid, revision);
  const choice = {
    revisions,
    version: version === DRAFT ? undefined : version,
    start_from_stage: startStage?.id,
    dry_run: dryRun,
  };
  const frames = target.data && startStage ? framesOf(target.data).around(startStage) : [];
  const fields = target.data?.input_schema ?? [];
  const answers = useRerunAnswers(run, fields);
  const uploading = useIsUploading();
  const input = stringifyJson(answers.input);
  const isTyping = useSettled(input) !== input && answers.isChanged;
  const preview = useQuery(
    trpc.runs.previewRerun.queryOptions(
      { id: run.id, ...choice, input },
      { enabled: target.isSuccess && !isTyping, placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  const start = useMutation(
    trpc.runs.start.mutationOptions({
      meta: { inline: true },
      onSuccess(started) {
        close();
        onStarted(started.id);
      },
    }),
  );
  const error = target.error ?? revisionsError ?? preview.error;
  // A preview kept from an earlier opening may list too little: the draft or a skill can have changed since.
  const isCurrent = isFresh && preview.isFetchedAfterMount && preview.isSuccess && !preview.isPlaceholderData;
  const ready = isCurrent && isKnown && target.isSuccess && !uploading && preview.data.misfits.length === 0;
  const misfits = preview.data?.misfits ?? [];
  const asked = new Set(visibleFields(fields, answers.input).map(({ id }) => `${FORM}.${id}`));
  const ofAnswers = misfits.filter(({ path }) => asked.has(path));
  const repeats = preview.data?.effects.length ?? 0;
  const hasForm = (target.data ?? run.definition).input_schema.length > 0;

  function close(): void {
    answers.reset();
    onClose();
  }

  return (
    <Dialog
      title="Re-run"
      description={`Starts a new run${run.belongs_to_app ? " as the App, which all its editors can open" : ""}.${hasForm ? " Keep the answers, or change them." : ""}`}
      wide={hasForm}
      onClose={close}
      onSubmit={() => start.mutate({ app_id: app.id, prior_execution_id: run.id, ...choice, input: answers.input })}
      actions={
        <>
          {ofAnswers.length > 0 && (
            <p className="mr-auto text-danger">Mend the marked {ofAnswers.length > 1 ? "answers" : "answer"} first.</p>
          )}
          {hasForm && ofAnswers.length === 0 && repeats > 0 && (
            // On a phone the warning has scrolled away by the time an answer is changed.
            <p className="w-full text-warning md:hidden">
              This repeats {formatCount(repeats, "effect")}, listed above.
            </p>
          )}
          <Button onClick={close}>Not now</Button>
          <Button type="submit" variant="primary" icon={RotateCcw} busy={start.isPending} disabled={!ready}>
            {startStage ? "Re-run from this stage" : "Re-run everything"}
          </Button>
        </>
      }
    >
      <div className={clsx("grid items-start gap-x-6 gap-y-4", hasForm && "md:grid-cols-2")}>
        <div className="flex min-w-0 flex-col gap-4 md:sticky md:top-0">
          <div className={clsx("grid gap-3", !hasForm && "sm:grid-cols-2")}>
            <Labelled label="Version">
              <Select
                value={version}
                options={[
                  ...(offersDraft ? [{ value: DRAFT, label: "The draft" }] : []),
                  ...versionOptions(app, run.app_version),
                ]}
                onChange={setVersion}
              />
            </Labelled>
            <Labelled label="Start from">
              <Select
                value={startStage?.uid ?? BEGINNING}
                options={[
                  { value: BEGINNING, label: "The beginning" },
                  ...stages.map((stage) => ({ value: stage.uid, label: stageName(stage) })),
                ]}
                onChange={setFromUid}
              />
            </Labelled>
          </div>
          {frames.length > 0 && <p className="-mt-2 text-muted text-sm">{describeStart(frames, startStage, run)}</p>}
          {controls}
          {preview.data && target.data ? (
            <div aria-busy={!isCurrent} className="flex flex-col gap-4 aria-busy:text-muted">
              <RerunPreview
                preview={{ ...preview.data, misfits: misfits.filter(({ path }) => !asked.has(path)) }}
                before={run.definition}
                after={target.data}
              />
            </div>
          ) : (
            !error && <Loading label="Working out what can be reused" />
          )}
          {target.data && reachesOutside(target.data) && (
            <Switch
              checked={dryRun}
              onChange={setDryRun}
              label="Dry run"
              hint="Only lists what it would send or change."
            />
          )}
          <ErrorNotice error={error ?? start.error} />
        </div>
        {hasForm && <RerunForm run={run} fields={fields} answers={answers} issues={ofAnswers} />}
      </div>
    </Dialog>
  );
}

/** What starting from a stage means inside these loops and groups, the innermost first. */
function describeStart([frame]: readonly Frame[], stage: Stage | undefined, { view }: LiveRun): string {
  if (frame?.kind === "group")
    return "The items that failed or are unfinished are done again from there, or all if there are none.";
  const { error } = view;
  if (error?.stage_id === stage?.id && error?.code === "round_limit")
    return "To go on with more rounds, choose a version in which the loop has a higher limit.";
  if (error && error.stage_id === stage?.id) return "The loop goes on in the round that failed.";
  return frame?.first === stage
    ? "The loop starts again at round 1."
    : "The loop’s last round is done again from there.";
}

function useDefinition(appId: string, version: number): UseQueryResult<AppDefinition> {
  const client = useTRPCClient();
  return useQuery({
    queryKey: ["definition", appId, version],
    queryFn: async (): Promise<AppDefinition> =>
      version === DRAFT
        ? (await client.drafts.get.query({ app_id: appId })).definition
        : client.versions.get.query({ id: appId, version }),
  });
}

/** Versions are numbered from 1 without a gap. */
function versionOptions(
  { version: current, live_version }: App,
  ofRun: number | null,
): { value: number; label: string }[] {
  return Array.from({ length: current }, (_, back) => {
    const value = current - back;
    return {
      value,
      label: joinFacts(
        `v${value}`,
        value === live_version && "live",
        value === current && (live_version === null ? "current" : "latest"),
        value === ofRun && "as before",
      ),
    };
  });
}

interface RerunPreviewProps {
  preview: Outputs["runs"]["previewRerun"];
  /** The App as the earlier run had it, and as the new one will. */
  before: AppDefinition;
  after: AppDefinition;
}

function RerunPreview({ preview, before, after }: RerunPreviewProps): ReactNode {
  const { misfits, reused, rerun, partly_reused = [], reasons, effects } = preview;
  const name = (id: string): string => nameOfStage(after, id);
  const kept = [
    ...reused.map(name),
    ...partly_reused.map(({ stage_id, count, of }) => `${name(stage_id)} (${formatCount(count, of)})`),
  ];
  const again = rerun.map(
    (id) => name(id) + (partly_reused.some(({ stage_id }) => stage_id === id) ? " (if any are left)" : ""),
  );
  const hasAgent = after.stages.some((stage) => modelCallOf(stage) && rerun.includes(stage.id));
  return (
    <>
      {misfits.length > 0 && (
        <Notice tone="danger" title="This cannot be re-run as chosen">
          <IssueList issues={misfits.map(({ message }) => ({ path: "", message }))} />
          <p className="mt-1">
            {misfits.every(({ path }) => path === "revisions")
              ? "To go on without the edit, choose “The original” above."
              : "Choose another version, or start a new run."}
          </p>
        </Notice>
      )}
      <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1.5 rounded-lg border px-3 py-2.5">
        <dt className="text-muted">Reused</dt>
        <dd>{kept.join(", ") || "Nothing"}</dd>
        <dt className="text-muted">Runs again</dt>
        <dd>{again.join(", ") || "Nothing"}</dd>
      </dl>
      {reasons && (
        <Notice tone="info" title="Some finished work cannot be reused">
          <ul className="max-h-32 overflow-y-auto">
            {reasons.map(({ stage_id, message }) => (
              <li key={stage_id}>
                <span className="font-medium">{nameOfStage(after, stage_id)}:</span> {message}
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {effects.length > 0 ? (
        <>
          <Notice tone="warning" title={`${formatCount(effects.length, "effect")} would happen again`}>
            The stages that run again sent these last time.
          </Notice>
          <EffectList effects={effects} definition={before} />
        </>
      ) : (
        reachesOutside(before) && (
          <Notice tone="success">
            Nothing that was sent before will be sent again.
            {hasAgent && " An agent that stopped midway is shown what it sent, and decides what is left to do."}
          </Notice>
        )
      )}
    </>
  );
}

interface RevisionChoices {
  /** For the request. Undefined when every original is used. */
  revisions: string[] | undefined;
  isKnown: boolean;
  error: unknown;
  controls: ReactNode;
}

/**
 * For each edited artifact that a re-run from the stage `fromUid` would keep: the original, or a revision. Unless
 * another is offered or chosen it is the latest revision, since that is what the run's page shows.
 */
function useRevisionChoices(run: LiveRun, fromUid: string | undefined, offered?: string): RevisionChoices {
  const { data = [], isSuccess, error } = useQuery(useTRPC().runs.revisions.queryOptions({ id: run.id }));
  const [chosen, setChosen] = useState<ReadonlyMap<string, string>>(new Map());
  const { byUid, downstreamOf } = graphOf(run.definition);
  const start = byUid.get(fromUid ?? "");
  const again = new Set(start && [start, ...downstreamOf(start)].map(({ id }) => id));
  const usable = fromUid ? data.filter(({ stage_id }) => !again.has(stage_id)) : [];
  const revisionsOf = (original: string): Revision[] => usable.filter(({ revision_of }) => revision_of === original);

  function choiceFor(original: string): string {
    const own = revisionsOf(original);
    return chosen.get(original) ?? (own.find(({ id }) => id === offered) ?? own.at(-1))?.id ?? original;
  }

  const revisions = usable.filter(({ id, revision_of }) => id === choiceFor(revision_of)).map(({ id }) => id);

  const controls = usable
    .filter(({ number }) => number === 1)
    .map(({ revision_of: original, def_id, stage_id }) => {
      const options = revisionsOf(original).map(({ id, number, created_at }) => ({
        value: id,
        label: `Revision ${number}, made ${describeMoment(created_at)}`,
      }));
      return (
        <Labelled key={original} label={`${def_id}, from ${nameOfStage(run.definition, stage_id)}`}>
          <Select
            value={choiceFor(original)}
            options={[{ value: original, label: "The original" }, ...options]}
            onChange={(id) => setChosen(new Map(chosen).set(original, id))}
          />
        </Labelled>
      );
    });
  return { revisions: revisions.length > 0 ? revisions : undefined, isKnown: isSuccess, error, controls };
}

/** What the server takes for a field that was left empty, where a missing key would get the default. */
const EMPTY = "";

const changesSchema = z.array(z.tuple([z.string(), fieldValueSchema]));

interface RerunAnswers {
  /** For the form as `fields` has it. */
  input: FormInput;
  isChanged: boolean;
  /** The changes were made before a reload, or before leaving the page. */
  isResumed: boolean;
  change(input: FormInput): void;
  reset(): void;
}

/** The run's answers with the person's changes. Both go by uid, so they hold in a version where a field has another id. */
function useRerunAnswers(run: LiveRun, fields: Field[]): RerunAnswers {
  const [kept, keep] = useTabState(`stagecraft.rerun.${run.id}`, changesSchema);
  const [isResumed, setResumed] = useState(Boolean(kept?.length));
  const changes = new Map(kept);
  const given = new Map(Object.entries(run.input));
  const defaults = new Map(Object.entries(defaultInput(fields, localToday())));
  const asked = visibleFields(run.definition.input_schema, run.input);

  function before({ uid, id }: Field): FieldValue {
    const then = asked.find((field) => field.uid === uid) ?? asked.find((field) => field.id === id);
    return (then ? fieldValueSchema.safeParse(given.get(then.id)).data : defaults.get(id)) ?? EMPTY;
  }

  function change(input: FormInput): void {
    const answers = new Map(Object.entries(input));
    const next = new Map(changes);
    for (const field of fields) {
      const answer = answers.get(field.id) ?? EMPTY;
      if (stringifyJson(answer) === stringifyJson(before(field))) next.delete(field.uid);
      else next.set(field.uid, answer);
    }
    keep([...next]);
  }

  return {
    input: Object.fromEntries(fields.map((field) => [field.id, changes.get(field.uid) ?? before(field)])),
    isChanged: fields.some(({ uid }) => changes.has(uid)),
    isResumed,
    change,
    reset(): void {
      keep(undefined);
      setResumed(false);
    },
  };
}

interface RerunFormProps {
  run: LiveRun;
  fields: Field[];
  answers: RerunAnswers;
  issues: Issue[];
}

function RerunForm({ run, fields, answers, issues }: RerunFormProps): ReactNode {
  const uploads = useUploadTarget();
  const target: UploadTarget = {
    ...uploads,
    // An upload expires, and a child run never had one. The re-run then takes the run's own copy.
    preview: (input) =>
      uploads.preview(input).catch((error: unknown) => {
        const kept = run.files.find(({ id }) => id === input.id);
        if (!kept || refusalOf(error)?.code !== "not_found") throw error;
        return { ...kept, reading: {}, issues: [], notes: [], file_count: null, found: null };
      }),
  };
  return (
    <section aria-label="Answers" className="flex min-w-0 flex-col gap-2">
      <div className="flex h-6 items-center justify-between">
        <h3 className="font-semibold">Answers</h3>
        <Button variant="ghost" size="sm" disabled={!answers.isChanged} onClick={answers.reset}>
          Undo my changes
        </Button>
      </div>
      {answers.isResumed && answers.isChanged && <Notice tone="info">The changes that you left are back.</Notice>}
      <UploadTargetContext value={target}>
        <AppForm fields={fields} value={answers.input} onChange={answers.change} issues={issues} />
      </UploadTargetContext>
    </section>
  );
}
