import { useMutation, useQuery } from "@tanstack/react-query";
import { type Dispatch, type FormEvent, type ReactNode, type SetStateAction, useEffect, useRef, useState } from "react";
import { z } from "zod";
import { type Field, fieldName, fieldValueSchema } from "../../shared/app/field.ts";
import { visibleFields } from "../../shared/app/form-input.ts";
import { dateRangeSchema } from "../../shared/fields/date.ts";
import { type Json, own, sameJson } from "../../shared/json.ts";
import type { Issue } from "../../shared/result.ts";
import { describeTiming, presetOf } from "../../shared/schedules/preset.ts";
import {
  type Answers,
  answersFor,
  answersOn,
  comingFields,
  DYNAMIC_DATES,
  type SavedAnswer,
  saveAnswers,
} from "../../shared/schedules/saved-answers.ts";
import { currentZoneName } from "../../shared/schedules/time-zones.ts";
import { dayIn, type Timing, timesAfter, timingIssue } from "../../shared/schedules/timing.ts";
import { runningVersion, useApp } from "../api/app.ts";
import { refusalOf } from "../api/refusal.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { FormField } from "../form/form-field.tsx";
import { useIsUploading } from "../form/upload.ts";
import { BelongsToChoice, mayActForApp, useNewBelonging } from "../share/belonging.tsx";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Notice } from "../ui/notice.tsx";
import { Section } from "../ui/section.tsx";
import { Select } from "../ui/select.tsx";
import { Switch } from "../ui/switch.tsx";
import { readFromTab, writeToTab } from "../ui/tab-storage.ts";
import { useVersion } from "../versions/use-version.ts";
import { SecretDialog } from "../webhooks/secret-dialog.tsx";
import { DYNAMIC_WORDS, dynamicOf } from "./dynamic-dates.ts";
import { NextTimes } from "./next-times.tsx";
import { TimeZonePicker } from "./time-zone-picker.tsx";
import { presetGap, TimingEditor, typedPresetSchema, whenOfTyped } from "./timing-editor.tsx";
import { type Schedule, useRefreshSchedules } from "./use-schedules.ts";

const FOLLOW = 0;

interface ScheduleFormProps {
  saved: Schedule | undefined;
  onDone: (id: string | undefined) => void;
}

export function ScheduleForm(props: ScheduleFormProps): ReactNode {
  // A form that opens anew lays the edits that were left unsaved over the schedule as it is now.
  const [opening, setOpening] = useState(0);
  return <OpenForm key={opening} {...props} onReopen={() => setOpening(opening + 1)} />;
}

function OpenForm({ saved, onDone, onReopen }: ScheduleFormProps & { onReopen: () => void }): ReactNode {
  const app = useApp();
  const { schedules } = useTRPCClient();
  const refresh = useRefreshSchedules();
  const uploading = useIsUploading();
  const { settings, change, timing, fault, times, form, coming, answers, setAnswers, isResumed, forget } =
    useScheduleDraft(saved);
  const { name, preset, timezone, pinned_version, allow_overlap } = settings;
  const [expected_revision] = useState(saved?.revision);
  const mayChoose = !saved && mayActForApp(app);
  const belonging = useNewBelonging({ app_id: app.id, pinned_version }, mayChoose);
  const isApps = (saved?.belongs_to ?? belonging.value) === "app";
  const save = useMutation({
    meta: { inline: true },
    onError: refresh,
    async mutationFn() {
      const email_to = settings.emails.split(/[\s,;]+/).filter(Boolean);
      const webhook_url = settings.webhook_url.trim() || null;
      const edit = { ...timing, name, input: answers, pinned_version, allow_overlap, email_to, webhook_url };
      const made = await (saved
        ? schedules.update.mutate({ id: saved.id, expected_revision, ...edit })
        : schedules.create.mutate({ app_id: app.id, belongs_to: await belonging.settle(), ...edit }));
      forget();
      await refresh();
      if (!made.webhook_secret) onDone(made.id);
      return made;
    },
  });
  const ref = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (save.error) ref.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [save.error]);
  const issues = refusalOf(save.error)?.issues ?? [];
  const isShownInPlace = issues.length > 0 && issues.every(({ path }) => /^(input\.|email_to|webhook_url)/.test(path));
  const versions = Array.from({ length: app.version }, (_, index) => app.version - index);
  const day = dayIn(timezone, times[0] ?? new Date());
  const editing = {
    answers,
    onChange: setAnswers,
    day,
    issues: issues.filter(({ path }) => path.startsWith("input.")),
  };
  const visibleOf = (fields: Field[]): Field[] => visibleFields(fields, answersOn(day, fields, answers));

  function cancel(): void {
    forget();
    onDone(saved?.id);
  }

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (!fault && form.data) save.mutate();
  }

  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <form
        ref={ref}
        noValidate
        aria-label={saved ? "Edit the schedule" : "New schedule"}
        onSubmit={submit}
        onChange={() => save.isError && save.reset()}
        className="mx-auto grid max-w-230 gap-x-10 gap-y-9 px-4 py-7 md:grid-cols-[minmax(0,1fr)_22rem]"
      >
        {isResumed && (
          <Notice tone="info" className="-mb-3 md:col-span-2">
            The edits that you left unsaved are back. Cancel discards them.
          </Notice>
        )}
        <Section title="When it runs">
          <Labelled label="Name" aside="Optional">
            <Input
              maxLength={100}
              placeholder={fault ? undefined : describeTiming(timing)}
              value={name}
              onChange={({ target }) => change({ name: target.value })}
            />
          </Labelled>
          <TimingEditor preset={preset} onChange={(next) => change({ preset: next })} />
          <Labelled label="Time zone">
            <TimeZonePicker value={timezone} onChange={(zone) => change({ timezone: zone })} />
          </Labelled>
        </Section>
        <div className="md:row-span-4">
          <div className="sticky top-7 flex flex-col gap-2.5 rounded-xl border bg-subtle p-4">
            <h2 className="font-semibold">{fault ? "Next times" : describeTiming(timing)}</h2>
            {fault ? <Notice tone="danger">{fault}</Notice> : <NextTimes times={times} timezone={timezone} />}
          </div>
        </div>
        <Section
          title="What it runs"
          description={
            !mayChoose &&
            (isApps ? "It runs as the App. All its editors see these answers." : "It runs as you, with your connects.")
          }
        >
          {mayChoose && <BelongsToChoice {...belonging} />}
          <Labelled label="Version">
            <Select
              value={pinned_version ?? FOLLOW}
              options={[
                {
                  value: FOLLOW,
                  label: `Always the ${app.live_version === null ? "current" : "live"} one, now v${runningVersion(app)}`,
                },
                ...versions.map((value) => ({ value, label: `Pinned to v${value}` })),
              ]}
              onChange={(version) => change({ pinned_version: version === FOLLOW ? null : version })}
            />
          </Labelled>
          <Loaded query={form}>
            {({ input_schema }) => (
              <>
                <SavedAnswersEditor fields={visibleOf(input_schema)} {...editing} />
                {app.can.edit && coming.length > 0 && (
                  <fieldset className="flex min-w-0 flex-col gap-3 rounded-xl border bg-subtle px-4 pt-1 pb-4">
                    <legend className="px-1 font-semibold text-sm">New in v{app.version}, which is not live</legend>
                    <p className="text-muted text-sm">Answer now, and this schedule goes on when it goes live.</p>
                    <SavedAnswersEditor
                      fields={visibleOf([...input_schema, ...coming]).filter((field) => coming.includes(field))}
                      {...editing}
                    />
                  </fieldset>
                )}
              </>
            )}
          </Loaded>
        </Section>
        <Section
          title="After each run"
          description={isApps ? "If it fails, the App’s editors are told." : "If it fails, you are told in your Inbox."}
        >
          <ScheduleOptions options={settings} onChange={change} issues={issues} />
        </Section>
        <div className="flex flex-col gap-3">
          {issues[0]?.path === "expected_revision" ? (
            <Notice
              tone="warning"
              title="Not saved: this schedule was changed after you opened it"
              action={
                <Button size="sm" autoFocus onClick={onReopen}>
                  Show it with both changes
                </Button>
              }
            >
              Where you both changed the same setting, yours is shown.
            </Notice>
          ) : (
            <ErrorNotice error={isShownInPlace ? null : save.error} />
          )}
          <div className="flex gap-2">
            <Button type="submit" variant="primary" busy={save.isPending} disabled={uploading || Boolean(fault)}>
              {saved ? "Save" : "Create schedule"}
            </Button>
            <Button onClick={cancel}>Cancel</Button>
          </div>
        </div>
      </form>
      {save.data?.webhook_secret && (
        <SecretDialog secret={save.data.webhook_secret} onClose={() => onDone(save.data.id)} />
      )}
    </div>
  );
}

interface Options {
  /** As typed. */
  emails: string;
  webhook_url: string;
  allow_overlap: boolean;
}

interface ScheduleOptionsProps {
  options: Options;
  onChange: (options: Options) => void;
  issues: readonly Issue[];
}

function ScheduleOptions({ options, onChange, issues }: ScheduleOptionsProps): ReactNode {
  const hasMail = useQuery(useTRPC().mail.preferences.queryOptions()).data?.available ?? true;
  const errorAt = (key: string): string | undefined => issues.find(({ path }) => path.startsWith(key))?.message;
  return (
    <>
      <Labelled
        label="Email the results to"
        aside="Optional"
        error={errorAt("email_to")}
        hint={
          hasMail
            ? "Addresses, with commas between them. Each gets the results of every completed run."
            : "Nothing is sent until an admin sets a mail server in Settings → Email."
        }
      >
        <Input
          placeholder="name@example.com"
          spellCheck={false}
          value={options.emails}
          onChange={({ target }) => onChange({ ...options, emails: target.value })}
        />
      </Labelled>
      <Labelled
        label="Webhook"
        aside="Optional"
        error={errorAt("webhook_url")}
        hint="Called when each run ends. Its body and its deliveries are in this App’s Settings."
      >
        <Input
          type="url"
          placeholder="https://"
          value={options.webhook_url}
          onChange={({ target }) => onChange({ ...options, webhook_url: target.value })}
        />
      </Labelled>
      <Switch
        label="Skip a turn while the last run is still going"
        hint="A run that waits for a person counts as going."
        checked={!options.allow_overlap}
        onChange={(skips) => onChange({ ...options, allow_overlap: !skips })}
      />
    </>
  );
}

interface SavedAnswersEditorProps {
  fields: Field[];
  /** A field with no answer here shows its default, and goes on following it. */
  answers: Answers;
  onChange: Dispatch<SetStateAction<Answers>>;
  /** The day of the next run, which dynamic dates are shown for. */
  day: string;
  issues: readonly Issue[];
}

/** The App's form, in which a date may also move with each run. */
function SavedAnswersEditor({ fields, answers, onChange, day, issues }: SavedAnswersEditorProps): ReactNode {
  const filled = answersOn(day, fields, answers);
  const [given, shown] = [new Map(Object.entries(answers)), new Map(Object.entries(filled))];

  return fields.map((field) => {
    const value = fieldValueSchema.safeParse(shown.get(field.id)).data;
    const answer = (next: Json | undefined): void => onChange((held) => ({ ...held, [field.id]: next ?? "" }));
    const errors = issues.filter(({ path }) => path.split(/[.[]/)[1] === field.id).map(({ message }) => message);
    if (field.type !== "date" && field.type !== "daterange") {
      return <FormField key={field.uid} field={field} value={value} onChange={answer} errors={errors} />;
    }
    const dynamic = given.has(field.id) ? dynamicOf(given.get(field.id)) : field.dynamic_default;
    const range = dateRangeSchema.safeParse(value).data;
    const options = DYNAMIC_DATES[field.type].shape.dynamic.options.map((each) => ({
      value: each,
      label: DYNAMIC_WORDS[each],
    }));
    const fixed = { ...field, label: `Fixed ${fieldName(field).toLowerCase()}` };
    return (
      <div key={field.uid} className="flex flex-col gap-3">
        <Labelled
          label={fieldName(field)}
          hint={dynamic && `For the next run: ${range ? `${range.from} to ${range.to}` : value}`}
        >
          <Select
            value={dynamic ?? "fixed"}
            options={[...options, { value: "fixed", label: "The same every time" }]}
            onChange={(chosen) => answer(chosen === "fixed" ? value : { dynamic: chosen })}
          />
        </Labelled>
        {!dynamic && <FormField field={fixed} value={value} onChange={answer} errors={errors} />}
      </div>
    );
  });
}

const settingsSchema = z.object({
  name: z.string(),
  preset: typedPresetSchema,
  timezone: z.string(),
  pinned_version: z.number().nullable(),
  emails: z.string(),
  webhook_url: z.string(),
  allow_overlap: z.boolean(),
});
type Settings = z.output<typeof settingsSchema>;

/** Only what differs from the saved schedule, so that a change made elsewhere meanwhile is not put back. */
const editsSchema = z.object({
  settings: settingsSchema.partial(),
  answers: z.array(z.object({ uid: z.string(), id: z.string(), value: z.json() })),
});

interface ScheduleDraft {
  settings: Settings;
  change(changes: Partial<Settings>): void;
  timing: Timing;
  /** Why the timing cannot be used. There are no `times` then. */
  fault: string | undefined;
  times: Date[];
  /** The form of the chosen version. */
  form: ReturnType<typeof useVersion>;
  /** The fields that only the latest version has, while the schedule follows an earlier live one. */
  coming: Field[];
  answers: Answers;
  setAnswers: Dispatch<SetStateAction<Answers>>;
  /** It opened with edits that were left unsaved in this tab. */
  isResumed: boolean;
  /** Its edits are saved or cancelled, and must not come back. */
  forget(): void;
}

function settingsOf(saved: Schedule | undefined): Settings {
  return {
    name: saved?.name ?? "",
    preset: saved ? presetOf(saved) : { kind: "daily", time: "09:00" },
    timezone: saved?.timezone ?? currentZoneName(new Intl.DateTimeFormat().resolvedOptions().timeZone),
    pinned_version: saved?.pinned_version ?? null,
    emails: saved?.email_to.join(", ") ?? "",
    webhook_url: saved?.webhook_url ?? "",
    allow_overlap: saved?.allow_overlap ?? false,
  };
}

/** A schedule as it is being edited. Its edits outlast Back and a reload. */
function useScheduleDraft(saved: Schedule | undefined): ScheduleDraft {
  const app = useApp();
  const key = `stagecraft.schedule.${saved?.id ?? app.id}`;
  const [opened] = useState(() => ({
    settings: settingsOf(saved),
    input: saved?.input ?? {},
    version: saved?.pinned_version ?? runningVersion(app),
    latest: saved?.pinned_version ?? app.version,
    left: readFromTab(key, editsSchema),
  }));
  const [settings, setSettings] = useState<Settings>({ ...opened.settings, ...opened.left?.settings });
  const { form, coming, fields } = useForm(
    settings.pinned_version ?? runningVersion(app),
    settings.pinned_version ?? app.version,
  );
  // The answers remember the form that they were given in, so that they follow a field into another version.
  const { form: savedVersion, fields: savedForm } = useForm(opened.version, opened.latest);
  const [edited, setEdited] = useState<SavedAnswer[]>(opened.left?.answers ?? []);
  const untouched = fields && savedForm ? answersFor(fields, saveAnswers(savedForm, opened.input)) : {};
  const answersWith = (edits: SavedAnswer[]): Answers => ({ ...untouched, ...answersFor(fields ?? [], edits) });

  const [isForgotten, setForgotten] = useState(false);
  const changed = Object.entries(settings).filter(([name, value]) => !sameJson(value, own(opened.settings, name)));
  const answered = edited.filter((answer) => !isImplied(answer, fields ?? [], untouched));
  const edits = { settings: Object.fromEntries(changed), answers: answered };
  useEffect(() => writeToTab(key, isForgotten || changed.length + answered.length === 0 ? undefined : edits));

  const timing = { ...whenOfTyped(settings.preset), timezone: settings.timezone };
  const fault = presetGap(settings.preset) ?? timingIssue(timing, new Date())?.message;
  const anchor = saved?.every_minutes === timing.every_minutes ? saved.next_runs[0] : undefined;
  return {
    settings,
    change: (changes) => setSettings((old) => ({ ...old, ...changes })),
    timing,
    fault,
    times: fault ? [] : timesAfter(timing, new Date(), 5, anchor ? new Date(anchor) : undefined),
    form: savedForm ? form : savedVersion,
    coming,
    answers: answersWith(edited),
    setAnswers: (next) =>
      setEdited((old) => {
        const before = answersWith(old);
        const given = saveAnswers(fields ?? [], typeof next === "function" ? next(before) : next);
        const fresh = given.filter(({ id, value }) => !sameJson(value, own(before, id)));
        return [...old.filter(({ uid }) => !fresh.some((answer) => answer.uid === uid)), ...fresh];
      }),
    isResumed: opened.left !== undefined,
    forget(): void {
      setForgotten(true);
      writeToTab(key, undefined);
    },
  };
}

/** `fields` are all that a schedule may answer. `form` has no data until they are known, or saving would drop answers. */
function useForm(version: number, latest: number): Pick<ScheduleDraft, "form" | "coming"> & { fields?: Field[] } {
  const { id } = useApp();
  const [form, next] = [useVersion(id, version), useVersion(id, latest)];
  if (!form.data || !next.data) return { form: form.data ? next : form, coming: [] };
  const coming = comingFields(form.data.input_schema, next.data.input_schema);
  return { form, coming, fields: [...form.data.input_schema, ...coming] };
}

/** An empty box answers "no" by itself, which is nobody's edit. */
function isImplied({ uid, value }: SavedAnswer, fields: Field[], untouched: Answers): boolean {
  const field = fields.find((each) => each.uid === uid);
  return field?.type === "boolean" && value === (own(untouched, field.id) ?? field.default ?? false);
}
