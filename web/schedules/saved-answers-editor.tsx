import type { Dispatch, ReactNode, SetStateAction } from "react";
import { z } from "zod";
import { type Field, fieldName } from "../../shared/app/field.ts";
import { visibleFields } from "../../shared/app/form-input.ts";
import { dateRangeSchema } from "../../shared/fields/date.ts";
import type { Json } from "../../shared/json.ts";
import type { Issue } from "../../shared/result.ts";
import { type Answers, answersOn, DYNAMIC_DATES } from "../../shared/schedules/saved-answers.ts";
import { FormField } from "../form/form-field.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Select } from "../ui/select.tsx";
import { DYNAMIC_WORDS, dynamicOf } from "./dynamic-dates.ts";

const fieldValueSchema = z.union([z.string(), z.number(), z.boolean(), z.array(z.string()), dateRangeSchema]);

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
export function SavedAnswersEditor({ fields, answers, onChange, day, issues }: SavedAnswersEditorProps): ReactNode {
  const filled = answersOn(day, fields, answers);
  const [given, shown] = [new Map(Object.entries(answers)), new Map(Object.entries(filled))];

  return visibleFields(fields, filled).map((field) => {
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
