import { type ReactNode, type RefObject, useEffect, useLayoutEffect, useRef } from "react";
import type { Field, FieldValue, FormInput } from "../../shared/app/field.ts";
import { visibleFields } from "../../shared/app/form-input.ts";
import type { Issue } from "../../shared/result.ts";
import { refusalOf } from "../api/refusal.ts";
import { FormField } from "./form-field.tsx";

interface AppFormProps {
  fields: Field[];
  value: FormInput;
  onChange: (value: FormInput) => void;
  /** Each is shown beside the field that its path names, as `term`, `input.term` or `period.from`. */
  issues?: readonly Issue[];
  /** With these, each field that differs from its default has a reset. */
  defaults?: FormInput;
}

function concerns({ path }: Issue, field: Field): boolean {
  return path.replace(/^input\./, "").split(/[.[]/)[0] === field.id;
}

/** An App's fields. The caller supplies the `<form>` and its button. */
export function AppForm({ fields, value, onChange, issues = [], defaults }: AppFormProps): ReactNode {
  // An upload answers long after the render that began it, and must not undo what was typed meanwhile.
  const latest = useRef({ fields, value, onChange });
  useLayoutEffect(() => {
    latest.current = { fields, value, onChange };
  });

  function answer({ uid, type }: Field, answered: FieldValue | undefined): void {
    const id = latest.current.fields.find((field) => field.uid === uid && field.type === type)?.id;
    if (id === undefined) return;
    const { [id]: _replaced, ...others } = latest.current.value;
    latest.current.value = answered === undefined ? others : { ...others, [id]: answered };
    latest.current.onChange(latest.current.value);
  }

  return (
    <div className="flex min-w-0 flex-col gap-4">
      {visibleFields(fields, value).map((field) => (
        <FormField
          key={field.uid}
          field={field}
          value={Object.hasOwn(value, field.id) ? value[field.id] : undefined}
          defaults={defaults}
          onChange={(answered) => answer(field, answered)}
          errors={issues.filter((issue) => concerns(issue, field)).map((issue) => issue.message)}
        />
      ))}
    </div>
  );
}

interface Submission {
  error: unknown;
  variables?: { input?: Record<string, unknown> };
}

interface FormIssues {
  /** For the `<form>`, so that a refusal moves the focus to its first faulty field. */
  ref: RefObject<HTMLFormElement | null>;
  /** For `AppForm`. One goes as soon as its answer changes. */
  issues: Issue[];
  /** The error, unless all of it is shown beside the fields. */
  otherError: unknown;
}

const fieldOf = (path: string): string => path.split(/[.[]/)[1] ?? "";

export function useFormIssues(fields: Field[], input: FormInput, { error, variables }: Submission): FormIssues {
  const ref = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (error) ref.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [error]);

  const shown = new Set(visibleFields(fields, input).map(({ id }) => id));
  const issues = refusalOf(error)?.issues ?? [];
  const besideFields = issues.length > 0 && issues.every(({ path }) => shown.has(fieldOf(path)));
  return {
    ref,
    issues: issues.filter(({ path }) => variables?.input?.[fieldOf(path)] === input[fieldOf(path)]),
    otherError: besideFields ? null : error,
  };
}
