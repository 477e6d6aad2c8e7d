import { type Dispatch, type SetStateAction, useEffect, useState } from "react";
import { z } from "zod";
import type { Field } from "../../shared/app/field.ts";
import { own, sameJson } from "../../shared/json.ts";
import { presetOf } from "../../shared/schedules/preset.ts";
import { type Answers, answersFor, type SavedAnswer, saveAnswers } from "../../shared/schedules/saved-answers.ts";
import { currentZoneName } from "../../shared/schedules/time-zones.ts";
import { type Timing, timesAfter, timingIssue } from "../../shared/schedules/timing.ts";
import { useApp } from "../api/app.ts";
import { readFromTab, writeToTab } from "../ui/tab-storage.ts";
import { useVersion } from "../versions/use-version.ts";
import { presetGap, typedPresetSchema, whenOfTyped } from "./timing-editor.tsx";
import type { Schedule } from "./use-schedules.ts";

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
export function useScheduleDraft(saved: Schedule | undefined): ScheduleDraft {
  const app = useApp();
  const key = `stagecraft.schedule.${saved?.id ?? app.id}`;
  const [opened] = useState(() => ({
    settings: settingsOf(saved),
    input: saved?.input ?? {},
    version: saved?.pinned_version ?? app.version,
    left: readFromTab(key, editsSchema),
  }));
  const [settings, setSettings] = useState<Settings>({ ...opened.settings, ...opened.left?.settings });
  const form = useVersion(app.id, settings.pinned_version ?? app.version);
  const fields = form.data?.input_schema;
  // The answers remember the form that they were given in, so that they follow a field into another version.
  const savedVersion = useVersion(app.id, opened.version);
  const savedForm = savedVersion.data?.input_schema;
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

/** An empty box answers "no" by itself, which is nobody's edit. */
function isImplied({ uid, value }: SavedAnswer, fields: Field[], untouched: Answers): boolean {
  const field = fields.find((each) => each.uid === uid);
  return field?.type === "boolean" && value === (own(untouched, field.id) ?? field.default ?? false);
}
