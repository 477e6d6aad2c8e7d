import { ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Field, FieldValue, FormInput } from "../../../../shared/app/field.ts";
import { defaultInput } from "../../../../shared/app/form-input.ts";
import { sameJson } from "../../../../shared/json.ts";
import { AppForm } from "../../../form/form.tsx";
import { localToday } from "../../../form/local-today.ts";

/** The form as a runner will see it. Its answers try out the conditions, and are not kept. */
export function FormPreview({ fields }: { fields: Field[] }): ReactNode {
  // By uid, so that an answer outlasts a rename. A field that was not answered goes on showing its default.
  const [answers, setAnswers] = useState<ReadonlyMap<string, FieldValue | undefined>>(new Map());
  const defaults = new Map(Object.entries(defaultInput(fields, localToday())));
  const shown = ({ uid, id }: Field): FieldValue | undefined =>
    answers.has(uid) ? answers.get(uid) : defaults.get(id);
  const entries = fields.flatMap((field) => {
    const value = shown(field);
    return value === undefined ? [] : [[field.id, value] as const];
  });

  function answer(input: FormInput): void {
    const given = new Map(Object.entries(input));
    const changed = fields.filter((field) => !sameJson(given.get(field.id), shown(field)));
    setAnswers(new Map([...answers, ...changed.map(({ uid, id }) => [uid, given.get(id)] as const)]));
  }

  return (
    <details open aria-label="Preview" className="group shrink-0 border-t bg-subtle">
      <summary className="flex h-10 list-none items-center justify-between px-4 font-semibold text-sm -outline-offset-2 [&::-webkit-details-marker]:hidden">
        Preview
        <ChevronDown size={14} className="not-group-open:rotate-180" />
      </summary>
      <div className="relative max-h-[28dvh] overflow-y-auto px-4 pt-1 pb-4">
        <AppForm fields={fields} value={Object.fromEntries(entries)} onChange={answer} />
      </div>
    </details>
  );
}
