import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type FormEvent, type ReactNode, useState } from "react";
import { toast } from "sonner";
import { formError, refusalOf } from "../../api/refusal.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { useLostKeys } from "../../api/use-lost-keys.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Section } from "../../ui/section.tsx";

export function SignInSettings(): ReactNode {
  const settings = useQuery(useTRPC().oidc.get.queryOptions());
  const isLost = useLostKeys().some(({ kind }) => kind === "sign_in");
  const isOn = Boolean(settings.data?.provider) && !isLost;
  const [turningOff, setTurningOff] = useState(false);
  return (
    <Section
      title="Single sign-on"
      description="Let people sign in through your OpenID Connect provider. Passwords keep working."
      action={settings.data && <Badge tone={isOn ? "success" : "neutral"}>{isOn ? "On" : "Off"}</Badge>}
    >
      <Loaded query={settings}>
        {({ redirect_uri, provider }) => (
          <div className="flex max-w-120 flex-col gap-4">
            <Labelled label="Redirect address" hint="Register a web application at the provider, with this address.">
              <Input
                readOnly
                value={redirect_uri}
                className="font-mono text-sm"
                onFocus={({ target }) => target.select()}
              />
            </Labelled>
            <OidcForm key={JSON.stringify(provider)} saved={provider}>
              {provider && (
                <Button variant="danger" onClick={() => setTurningOff(true)}>
                  Turn off
                </Button>
              )}
            </OidcForm>
          </div>
        )}
      </Loaded>
      {turningOff && <TurnOffDialog onClose={() => setTurningOff(false)} />}
    </Section>
  );
}

const FIELDS = [
  { key: "name", label: "Provider name", hint: "The sign-in page shows “Continue with” and this name." },
  { key: "issuer", label: "Issuer", hint: "Like https://accounts.google.com." },
  { key: "client_id", label: "Client id", hint: undefined },
  { key: "client_secret", label: "Client secret", hint: "Stored encrypted, and never shown again." },
  {
    key: "domains",
    label: "Domains that may join",
    hint: "Like example.com. Anyone with a verified address there becomes a member. With none, people need an invitation.",
  },
] as const;

interface OidcFormProps {
  saved: Outputs["oidc"]["get"]["provider"];
  /** Further buttons. */
  children: ReactNode;
}

function OidcForm({ saved, children }: OidcFormProps): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const isLost = useLostKeys().some(({ kind }) => kind === "sign_in");
  const [values, setValues] = useState({
    name: "",
    issuer: "",
    client_id: "",
    client_secret: "",
    ...saved,
    domains: saved?.domains.join(", ") ?? "",
  });
  const save = useMutation(
    trpc.oidc.save.mutationOptions({
      meta: { inline: true },
      async onSuccess(): Promise<void> {
        await queryClient.invalidateQueries(trpc.oidc.pathFilter());
        setValues((held) => ({ ...held, client_secret: "" }));
        toast("Saved. The sign-in page offers it now.");
      },
    }),
  );
  const issues = refusalOf(save.error)?.issues ?? [];

  function send(event: FormEvent): void {
    event.preventDefault();
    save.mutate({ ...values, domains: values.domains.split(/[\s,;]+/).filter(Boolean) });
  }

  return (
    <form noValidate onSubmit={send} className="flex flex-col gap-4">
      {FIELDS.map(({ key, label, hint }) => (
        <Labelled
          key={key}
          label={label}
          hint={hint}
          aside={key === "domains" && "Optional"}
          error={issues.find(({ path }) => path.startsWith(key))?.message}
        >
          <Input
            autoComplete="off"
            spellCheck={false}
            {...(key === "client_secret" && {
              type: "password",
              autoComplete: "new-password",
              placeholder: isLost
                ? "Not restored. Enter it again."
                : saved?.issuer === values.issuer
                  ? "Saved. Leave empty to keep it."
                  : undefined,
            })}
            value={values[key]}
            onChange={({ target }) => setValues((held) => ({ ...held, [key]: target.value }))}
          />
        </Labelled>
      ))}
      <ErrorNotice error={formError(save.error)} />
      <div className="flex gap-2">
        <Button type="submit" variant="primary" busy={save.isPending}>
          {saved ? "Save" : "Turn on"}
        </Button>
        {children}
      </div>
    </form>
  );
}

function TurnOffDialog({ onClose }: { onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const remove = useMutation(
    trpc.oidc.remove.mutationOptions({
      async onSuccess(): Promise<void> {
        await queryClient.invalidateQueries(trpc.oidc.pathFilter());
        toast("Single sign-on is off.");
        onClose();
      },
    }),
  );
  return (
    <Dialog
      title="Turn single sign-on off?"
      description="The client secret is deleted. Members who have no password will need a password link from an admin."
      onClose={onClose}
      onSubmit={() => remove.mutate()}
      submit={{ label: "Turn off", variant: "danger", busy: remove.isPending }}
    />
  );
}
