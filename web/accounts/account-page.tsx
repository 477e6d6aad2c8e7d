import { type ComponentProps, type FormEvent, type ReactNode, useState } from "react";
import { fieldError, formError } from "../api/refusal.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Logo } from "../ui/logo.tsx";
import { usePageTitle } from "../ui/use-page-title.ts";

interface AccountPageProps {
  title: string;
  description?: ReactNode;
  footer?: ReactNode;
  children?: ReactNode;
}

/** The frame of the pages that come before the sign-in. */
export function AccountPage({ title, description, footer, children }: AccountPageProps): ReactNode {
  usePageTitle(title);
  return (
    <main className="dotted flex min-h-dvh flex-col items-center justify-center gap-5 px-4 pt-8 pb-[12dvh]">
      <div className="flex items-center gap-2.5 font-semibold text-lg">
        <Logo />
        Stagecraft
      </div>
      <div className="flex w-full max-w-96 flex-col gap-5 rounded-xl border bg-surface p-7 shadow-card">
        <div>
          <h1 className="font-semibold text-xl">{title}</h1>
          {description && <p className="mt-1 text-muted">{description}</p>}
        </div>
        {children}
      </div>
      {footer && <p className="max-w-96 px-4 text-center text-muted text-sm">{footer}</p>}
    </main>
  );
}

/** Loads the workspace afresh, so that nothing cached for the last person remains. It never leaves this site. */
export function enter(path = "/"): void {
  const target = new URL(path, location.origin);
  location.replace(target.origin === location.origin ? target : "/");
}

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
