import { type ComponentProps, type FormEvent, type ReactNode, useState } from "react";
import { fieldError, formError } from "../api/refusal.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";

interface AccountField<Name> extends Pick<ComponentProps<"input">, "type" | "autoComplete" | "autoFocus" | "readOnly"> {
  /** Its key in the procedure's input, by which the server's messages find it. */
  name: Name;
  label: string;
  hint?: string;
}

export const NEW_PASSWORD = { type: "password", autoComplete: "new-password", hint: "At least 8 characters." };

interface AccountFormProps<Values> {
  fields: AccountField<keyof Values & string>[];
  initial: Values;
  submit: string;
  /** A form that is the whole page gets a button of its full width. */
  wide?: boolean;
  error: unknown;
  busy: boolean;
  onSubmit: (values: Values) => void;
}

export function AccountForm<Values extends Record<string, string>>(props: AccountFormProps<Values>): ReactNode {
  const { fields, initial, submit, wide, error, busy, onSubmit } = props;
  const [values, setValues] = useState(initial);

  function send(event: FormEvent): void {
    event.preventDefault();
    onSubmit(values);
  }

  return (
    <form noValidate onSubmit={send} className="flex max-w-96 flex-col gap-4">
      {fields.map(({ name, label, hint, ...input }) => {
        const message = fieldError(error, name);
        return (
          <Labelled key={name} label={label} hint={!message && hint} error={message}>
            <Input
              {...input}
              name={name}
              value={values[name]}
              onChange={({ target }) => setValues((held) => ({ ...held, [name]: target.value }))}
            />
          </Labelled>
        );
      })}
      <ErrorNotice error={formError(error)} />
      <Button type="submit" busy={busy} {...(wide ? { variant: "primary", size: "lg" } : { className: "self-start" })}>
        {submit}
      </Button>
    </form>
  );
}
