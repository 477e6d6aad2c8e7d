import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { GitPullRequest, Hash, Inbox, type LucideIcon, Mail, Plug, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { deriveId, idAsWords } from "../../../shared/app/ids.ts";
import type { SetupView } from "../../../shared/connects/integration.ts";
import { refusalOf } from "../../api/refusal.ts";
import { type Inputs, useTRPC } from "../../api/trpc.ts";
import { useRefreshConnects } from "../../connects/use-connects.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { CopyField } from "../../ui/copy-field.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { Select } from "../../ui/select.tsx";

export function SetupSection(): ReactNode {
  const setups = useQuery(useTRPC().connects.setups.queryOptions());
  const [editing, setEditing] = useState<{ setup?: SetupView }>();
  const [removing, setRemoving] = useState<SetupView>();
  return (
    <Section
      title="Providers"
      description="Register Stagecraft with each one once. Everyone then authorizes for themselves."
      action={
        <Button icon={Plus} onClick={() => setEditing({})}>
          Add a service
        </Button>
      }
    >
      <Loaded query={setups}>
        {({ providers, redirect_uri }) => (
          <>
            <ul className="divide-y rounded-lg border">
              {providers.map((setup) => (
                <li key={setup.id} aria-label={setup.name} className="flex flex-wrap items-center gap-3 px-3.5 py-2.5">
                  <ProviderIcon id={setup.id} />
                  <div className="min-w-40 flex-1">
                    <p className="font-medium">
                      {setup.name} <code className="ml-1 font-normal text-muted text-sm">{setup.id}</code>{" "}
                      {setup.secret_lost && <Badge tone="warning">Secret missing</Badge>}
                    </p>
                    <p className="wrap-anywhere text-muted text-sm">{describe(setup)}</p>
                  </div>
                  <Button size="sm" onClick={() => setEditing({ setup })}>
                    {setup.secret_lost ? "Enter the secret" : setup.saved ? "Edit" : "Set up"}
                  </Button>
                  {setup.saved && (
                    <Button size="sm" variant="danger" onClick={() => setRemoving(setup)}>
                      Remove
                    </Button>
                  )}
                </li>
              ))}
            </ul>
            {editing && (
              <SetupDialog
                saved={editing.setup}
                takenIds={providers.map(({ id }) => id)}
                redirectUri={redirect_uri}
                onClose={() => setEditing(undefined)}
              />
            )}
          </>
        )}
      </Loaded>
      {removing && <RemoveDialog setup={removing} onClose={() => setRemoving(undefined)} />}
    </Section>
  );
}

const ICONS = new Map<string, LucideIcon>([
  ["google", Mail],
  ["slack", Hash],
  ["github", GitPullRequest],
  ["imap", Inbox],
]);

export function ProviderIcon({ id }: { id: string }): ReactNode {
  const Icon = ICONS.get(id) ?? Plug;
  return (
    <span className="flex size-8 shrink-0 items-center justify-center rounded-md bg-fill text-muted">
      <Icon size={16} />
    </span>
  );
}

function describe({ client_id, takes_key, service, people, shared, secret_lost }: SetupView): string {
  if (secret_lost) return "Its client secret was not restored from the backup";
  const way = client_id
    ? "OAuth is set up"
    : service
      ? "Each person’s API key"
      : takes_key
        ? "Not set up. A pasted key works already"
        : "Not set up";
  return joinFacts(way, people > 0 && `${people} connected`, shared.length > 0 && `${shared.length} shared`);
}

function RemoveDialog({ setup, onClose }: { setup: SetupView; onClose: () => void }): ReactNode {
  const refresh = useRefreshSetups();
  const remove = useMutation(
    useTRPC().connects.removeSetup.mutationOptions({ onSuccess: () => refresh().then(onClose) }),
  );
  return (
    <Dialog
      title={`Remove the set-up of ${setup.name}?`}
      description="Everyone’s connect to it is deleted, and the Apps that need it stop running."
      onClose={onClose}
      onSubmit={() => remove.mutate({ id: setup.id })}
      submit={{ label: "Remove", variant: "danger", busy: remove.isPending }}
    />
  );
}

const WAYS = [
  { value: "key", label: "Each person pastes an API key" },
  { value: "oauth", label: "OAuth 2" },
] as const;

interface SetupDialogProps {
  /** Absent when adding a service. */
  saved?: SetupView;
  takenIds: string[];
  redirectUri: string;
  onClose: () => void;
}

function SetupDialog({ saved, takenIds, redirectUri, onClose }: SetupDialogProps): ReactNode {
  const refresh = useRefreshSetups();
  const [form, setForm] = useState(() => formOf(saved));
  const save = useMutation(
    useTRPC().connects.saveSetup.mutationOptions({
      meta: { inline: true },
      gcTime: 0,
      onSuccess: () => refresh().then(onClose),
    }),
  );
  const issues = refusalOf(save.error)?.issues ?? [];
  const errorAt = (key: string): string | undefined =>
    issues.find(({ path }) => path.split(/[.[]/).includes(key))?.message;
  const moves = ({ client_id, endpoints, hosts, auth }: SetupForm): string =>
    JSON.stringify([saved?.client_id && client_id, endpoints, hosts, auth]);

  function field(key: Exclude<keyof SetupForm, "endpoints" | "auth">, label: string, hint?: string): ReactNode {
    return (
      <Labelled label={label} hint={hint} error={errorAt(key)} className="flex-1">
        <Input
          type={key === "client_secret" ? "password" : "text"}
          autoComplete={key === "client_secret" ? "new-password" : "off"}
          value={form[key]}
          onChange={(event) => setForm({ ...form, [key]: event.target.value })}
        />
      </Labelled>
    );
  }

  const addresses = Object.entries(form.endpoints).map(([name, address]) => (
    <Labelled
      key={name}
      label={`${name === "api" ? "API" : idAsWords(name)} address`}
      aside={name === "revoke" && !saved?.guide && "Optional"}
      error={errorAt(name)}
    >
      <Input
        value={address}
        onChange={(event) => setForm({ ...form, endpoints: { ...form.endpoints, [name]: event.target.value } })}
      />
    </Labelled>
  ));
  const client = (
    <>
      {field("client_id", "Client id")}
      {field("client_secret", "Client secret", saved?.has_secret ? "Leave it empty to keep the saved one." : undefined)}
    </>
  );
  return (
    <Dialog
      title={saved ? `Set up ${saved.name}` : "Add a service"}
      description={
        !saved?.guide && "A stage with this connect calls it with http_request, signed in as whoever runs it."
      }
      onClose={onClose}
      onSubmit={() => save.mutate(inputOf(form, saved, takenIds))}
      submit={{ label: "Save", busy: save.isPending }}
    >
      {saved?.guide ? (
        <>
          <SetupGuide guide={saved.guide} scopes={saved.scopes} redirectUri={redirectUri} />
          {client}
          <details open={issues.some(({ path }) => path.startsWith("endpoints")) || undefined}>
            <summary className="cursor-default text-muted">Addresses, for a proxy or a server of your own</summary>
            <div className="mt-3 flex flex-col gap-3">{addresses}</div>
          </details>
        </>
      ) : (
        <>
          {field("name", "Name")}
          {field(
            "hosts",
            "Hosts",
            "Like api.example.com, with commas between them. A credential is sent to no other host.",
          )}
          <Labelled label="How people connect">
            <Select value={form.auth} options={WAYS} onChange={(auth) => setForm({ ...form, auth })} />
          </Labelled>
          <div className="flex gap-3">
            {field("header", "Header")}
            {field("prefix", "Word before the token")}
          </div>
          {form.auth === "oauth" && (
            <>
              <RedirectAddress uri={redirectUri} />
              {client}
              {addresses}
              {field("scopes", "Scopes", "With spaces between them.")}
            </>
          )}
        </>
      )}
      {saved && saved.people > 0 && moves(form) !== moves(formOf(saved)) && (
        <Notice tone="warning">
          Saving this deletes everyone’s connect to {saved.name}. They will have to connect again.
        </Notice>
      )}
      {saved &&
        saved.shared.length > 0 &&
        (moves(form) !== moves(formOf(saved)) || form.header !== formOf(saved).header) && (
          <Notice tone="warning">
            Saving this deletes the key of {new Intl.ListFormat("en").format(saved.shared.map((name) => `“${name}”`))}.
            The Apps that are granted it stop until an admin connects it again.
          </Notice>
        )}
      {issues.length === 0 && <ErrorNotice error={save.error} />}
    </Dialog>
  );
}

function useRefreshSetups(): () => Promise<unknown> {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const refresh = useRefreshConnects();
  return () => {
    // The editor never fetches the list of connects again by itself.
    queryClient.removeQueries(trpc.workspace.capabilities.queryFilter());
    return refresh();
  };
}

/** The set-up as it is typed. Each key is also the end of the path under which the server reports a fault in it. */
interface SetupForm {
  client_id: string;
  client_secret: string;
  endpoints: Record<string, string>;
  name: string;
  hosts: string;
  auth: "key" | "oauth";
  header: string;
  prefix: string;
  scopes: string;
}

function formOf(saved: SetupView | undefined): SetupForm {
  const {
    name = "",
    hosts = [],
    auth = "key",
    header = "Authorization",
    prefix = "Bearer",
    scopes = [],
  } = saved?.service ?? {};
  return {
    client_id: saved?.client_id ?? "",
    client_secret: "",
    endpoints: saved?.guide ? saved.endpoints : { authorize: "", token: "", revoke: "", ...saved?.endpoints },
    name,
    hosts: hosts.map((origin) => origin.replace("https://", "")).join(", "),
    auth,
    header,
    prefix,
    scopes: scopes.join(" "),
  };
}

function inputOf(form: SetupForm, saved: SetupView | undefined, takenIds: string[]): Inputs["connects"]["saveSetup"] {
  const { client_id, client_secret, endpoints, hosts, scopes, ...service } = form;
  const words = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
  const id = saved?.id ?? deriveId(form.name, takenIds, "service");
  const described = saved?.guide ? undefined : { ...service, hosts: words(hosts), scopes: words(scopes) };
  if (described?.auth === "key") return { id, service: described };
  return {
    id,
    client_id,
    client_secret: client_secret.trim() || undefined,
    endpoints: Object.fromEntries(Object.entries(endpoints).filter(([, address]) => address.trim())),
    service: described,
  };
}

interface SetupGuideProps {
  guide: NonNullable<SetupView["guide"]>;
  scopes: string[];
  redirectUri: string;
}

function SetupGuide({ guide, scopes, redirectUri }: SetupGuideProps): ReactNode {
  return (
    <>
      <ol className="list-decimal space-y-1 pl-5">
        <li>
          Open{" "}
          <a href={guide.url} target="_blank" rel="noreferrer" className="link">
            {new URL(guide.url).host}
          </a>
          .
        </li>
        {guide.steps.map((step) => (
          <li key={step}>{step}</li>
        ))}
      </ol>
      <RedirectAddress uri={redirectUri} />
      <details>
        <summary className="cursor-default text-muted">Scopes that people may be asked for</summary>
        <pre className="wrap-anywhere mt-2 whitespace-pre-wrap rounded-md bg-canvas px-2 py-1.5 text-sm">
          {scopes.join("\n")}
        </pre>
      </details>
    </>
  );
}

function RedirectAddress({ uri }: { uri: string }): ReactNode {
  return (
    <Labelled label="Redirect address">
      <CopyField label="Redirect address" text={uri} />
    </Labelled>
  );
}
