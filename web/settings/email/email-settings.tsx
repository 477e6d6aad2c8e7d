import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { type ComponentProps, type FormEvent, type ReactNode, useState } from "react";
import { toast } from "sonner";
import { refusalOf } from "../../api/refusal.ts";
import { useActor } from "../../api/session.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { useLostKeys } from "../../api/use-lost-keys.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Section } from "../../ui/section.tsx";
import { Select } from "../../ui/select.tsx";
import { Switch } from "../../ui/switch.tsx";

export function EmailSettings(): ReactNode {
  const { email, role } = useActor();
  const { mail } = useTRPC();
  const queryClient = useQueryClient();
  const preferences = useQuery(mail.preferences.queryOptions());
  const set = useMutation(
    mail.setPreferences.mutationOptions({
      onSuccess: (saved) => void queryClient.setQueryData(mail.preferences.queryKey(), saved),
    }),
  );
  return (
    <>
      <Section title="Your emails" description="Your Inbox shows the same news either way.">
        <Loaded query={preferences}>
          {({ wants_email, available }) => (
            <>
              <Switch
                label={`Send emails to ${email}`}
                hint="When a run waits for you or fails while you are away, for proposals, and with a schedule’s results."
                checked={wants_email}
                onChange={(wants) => set.mutate({ wants_email: wants })}
              />
              {!available && role !== "admin" && <Notice>No email is sent until an admin sets a mail server.</Notice>}
            </>
          )}
        </Loaded>
      </Section>
      {role === "admin" && <MailServer />}
    </>
  );
}

const SECURITIES = [
  { value: "starttls", label: "STARTTLS" },
  { value: "tls", label: "TLS" },
  { value: "none", label: "None" },
] as const;
const USUAL_PORTS = { starttls: "587", tls: "465", none: "25" };

function MailServerForm({ saved }: { saved: Outputs["mail"]["server"]["server"] }): ReactNode {
  const { mail } = useTRPC();
  const queryClient = useQueryClient();
  const { host = "", port = 587, security = "starttls", username = "", sender = "" } = saved ?? {};
  const [values, setValues] = useState({ host, port: String(port), security, username, password: "", sender });
  const refresh = (): Promise<void> => queryClient.invalidateQueries(mail.pathFilter());
  const test = useMutation(mail.test.mutationOptions({ meta: { inline: true } }));
  const save = useMutation(
    mail.saveServer.mutationOptions({ meta: { inline: true }, onSuccess: () => refresh().then(() => toast("Saved.")) }),
  );
  const remove = useMutation(mail.removeServer.mutationOptions({ onSuccess: refresh }));
  const form = { ...values, port: Number(values.port) };
  const error = save.error ?? test.error;
  const issues = refusalOf(error)?.issues ?? [];
  const isLost = useLostKeys().some(({ kind }) => kind === "mail");
  const keepsPassword =
    username !== "" &&
    host === form.host &&
    port === form.port &&
    username === form.username &&
    security === form.security;

  function change(changes: Partial<typeof values>): void {
    setValues({ ...values, ...changes });
    if (!test.isPending) test.reset();
    if (!save.isPending) save.reset();
  }

  function field(
    key: Exclude<keyof typeof values, "security">,
    label: string,
    props?: ComponentProps<"input">,
  ): ReactNode {
    return (
      <Labelled label={label} error={issues.find(({ path }) => path === key)?.message}>
        <Input
          autoComplete="off"
          spellCheck={false}
          {...props}
          value={values[key]}
          onChange={({ target }) => change({ [key]: target.value })}
        />
      </Labelled>
    );
  }

  function submit(event: FormEvent): void {
    event.preventDefault();
    save.mutate(form);
  }

  return (
    <form noValidate aria-label="Mail server" onSubmit={submit} className="flex flex-col gap-4">
      <div className="grid gap-4 sm:grid-cols-[2fr_1fr_1fr]">
        {field("host", "Host", { placeholder: "smtp.example.com" })}
        <Labelled label="Encryption">
          <Select
            value={values.security}
            options={SECURITIES}
            onChange={(next) =>
              change({
                security: next,
                port: values.port === USUAL_PORTS[values.security] ? USUAL_PORTS[next] : values.port,
              })
            }
          />
        </Labelled>
        {field("port", "Port", { inputMode: "numeric" })}
      </div>
      <div className="grid gap-4 sm:grid-cols-2">
        {field("username", "User name")}
        {field("password", "Password", {
          type: "password",
          autoComplete: "new-password",
          placeholder: isLost
            ? "Not restored. Enter it again."
            : keepsPassword
              ? "Saved. Leave empty to keep it."
              : undefined,
        })}
      </div>
      {field("sender", "Send from", { type: "email", placeholder: "stagecraft@example.com" })}
      {test.data && (
        <Notice tone={test.data.error ? "danger" : "success"}>
          {test.data.error ?? `Sent. Look for it at ${test.data.to}.`}
        </Notice>
      )}
      <ErrorNotice error={issues.length > 0 ? null : error} />
      <div className="flex flex-wrap gap-2">
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save
        </Button>
        <Button icon={Send} busy={test.isPending} onClick={() => test.mutate(form)}>
          Send a test email
        </Button>
        {saved?.source === "settings" && (
          <Button variant="danger" className="ml-auto" busy={remove.isPending} onClick={() => remove.mutate()}>
            Remove
          </Button>
        )}
      </div>
    </form>
  );
}

function MailServer(): ReactNode {
  const saved = useQuery(useTRPC().mail.server.queryOptions());
  return (
    <Section
      title="Mail server"
      description="The SMTP server that sends the whole workspace’s email. Without one, none is sent."
    >
      <Loaded query={saved}>
        {({ server }) => (
          <>
            {server?.source === "environment" && (
              <Notice>These come from STAGECRAFT_SMTP_URL. What you save here takes their place.</Notice>
            )}
            {server?.last_error && (
              <Notice tone="warning" title="The last email was not sent">
                {server.last_error}
              </Notice>
            )}
            <MailServerForm key={server?.source} saved={server} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
