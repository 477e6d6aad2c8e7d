import { type ReactNode, useState } from "react";
import { z } from "zod";
import { type Field, type FieldValue, type FormInput, fieldValueSchema } from "../../../shared/app/field.ts";
import { defaultInput, visibleFields } from "../../../shared/app/form-input.ts";
import { localToday } from "../../../shared/fields/date.ts";
import { stringifyJson } from "../../../shared/json.ts";
import type { Issue } from "../../../shared/result.ts";
import { refusalOf } from "../../api/refusal.ts";
import { AppForm } from "../../form/form.tsx";
import { type UploadTarget, UploadTargetContext, useUploadTarget } from "../../form/upload.ts";
import { Button } from "../../ui/button.tsx";
import { Notice } from "../../ui/notice.tsx";
import { useTabState } from "../../ui/tab-storage.ts";
import type { LiveRun } from "../live-run.ts";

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
export function useRerunAnswers(run: LiveRun, fields: Field[]): RerunAnswers {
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

export function RerunForm({ run, fields, answers, issues }: RerunFormProps): ReactNode {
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
