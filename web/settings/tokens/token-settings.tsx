import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { TOKEN_SCOPES, type TokenScope } from "../../../shared/team/token-scope.ts";
import { fieldError, formError } from "../../api/refusal.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { useAllApps } from "../../api/use-all-apps.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeDay, describeMoment } from "../../ui/moment.tsx";
import { Section } from "../../ui/section.tsx";
import { Select } from "../../ui/select.tsx";
import { ShownOnceDialog } from "../../ui/shown-once-dialog.tsx";

export function TokenSettings(): ReactNode {
  const tokens = useQuery(useTRPC().tokens.list.queryOptions());
  const [creating, setCreating] = useState(false);
  return (
    <Section
      title="API tokens"
      description={
        <>
          A token lets a script, the command line or an MCP client act as you, within its limits.{" "}
          <Link to="/reference" className="link">
            API reference
          </Link>
        </>
      }
      action={
        <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
          New token
        </Button>
      }
    >
      <Loaded query={tokens}>
        {(list) =>
          list.length === 0 ? (
            <div className="rounded-lg border">
              <EmptyState icon={KeyRound} title="No tokens yet">
                Create one to run your Apps from a script or another service.
              </EmptyState>
            </div>
          ) : (
            <ul className="divide-y rounded-lg border">
              {list.map((token) => (
                <TokenRow key={token.id} token={token} all={list} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {creating && <NewTokenDialog onClose={() => setCreating(false)} />}
    </Section>
  );
}

const SCOPE_WORDS: Record<TokenScope, { label: string; allApps: string; oneApp: string }> = {
  read: {
    label: "Read",
    allApps: "Reads Apps, runs and artifacts, and changes nothing.",
    oneApp: "Reads this App, its runs and their artifacts, and changes nothing.",
  },
  run: {
    label: "Run",
    allApps: "Reads, uploads files, starts and cancels runs, and answers reviews. Cannot approve writes.",
    oneApp: "Reads this App, starts and cancels its runs, and answers reviews. Cannot approve writes.",
  },
  write: {
    label: "Write",
    allApps: "Does all that you can, settings included.",
    oneApp: "Reads and runs this App, approves its writes, and saves new versions of it.",
  },
};

type Token = Outputs["tokens"]["list"][number];

function TokenRow({ token, all }: { token: Token; all: Token[] }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [asking, setAsking] = useState(false);
  const revoke = useMutation(
    trpc.tokens.revoke.mutationOptions({ onSettled: () => queryClient.invalidateQueries(trpc.tokens.pathFilter()) }),
  );
  const used = token.last_used_at ? `last used ${describeMoment(token.last_used_at)}` : "never used";
  const isExpired = token.expires_at !== null && Date.parse(token.expires_at) <= Date.now();
  const expiry = token.expires_at
    ? `${isExpired ? "expired" : "expires"} ${describeDay(token.expires_at)}`
    : "never expires";
  const reach = token.app_id === null ? "All Apps" : `Only ${token.app_name ?? "an App that you can no longer see"}`;
  const maker = all.find(({ id }) => id === token.parent_id);
  const made = madeBy(token, all).map(({ name }) => `“${name}”`);
  const alongWith = made.length > 0 ? ` The tokens that it made are revoked too: ${made.join(", ")}.` : "";
  return (
    <li className="flex items-center gap-3 px-3.5 py-2.5">
      <div className="min-w-0 flex-1">
        <p className="flex items-center gap-2">
          <span className="truncate font-medium">{token.name}</span>
          <Badge>{SCOPE_WORDS[token.scope].label}</Badge>
          {isExpired && <Badge tone="warning">Expired</Badge>}
        </p>
        <p className="truncate text-sm">
          {reach} · {expiry}
        </p>
        <p className="text-muted text-sm">
          <code>{token.start}…</code> · created {describeDay(token.created_at)}
          {maker && ` by “${maker.name}”`} · {used}
        </p>
      </div>
      <Button size="sm" variant="danger" onClick={() => setAsking(true)}>
        Revoke
      </Button>
      {asking && (
        <Dialog
          title={`Revoke “${token.name}”?`}
          description={`Whatever uses this token stops working at once.${alongWith} This cannot be undone.`}
          onClose={() => setAsking(false)}
          onSubmit={() => revoke.mutate({ id: token.id })}
          submit={{ label: "Revoke token", variant: "danger", busy: revoke.isPending, cancelLabel: "Keep it" }}
        />
      )}
    </li>
  );
}

const SCOPES = TOKEN_SCOPES.map((value) => ({ value, label: SCOPE_WORDS[value].label }));
const ALL_APPS = "all";
const LIFETIMES = [
  { value: 7, label: "In 7 days" },
  { value: 30, label: "In 30 days" },
  { value: 90, label: "In 90 days" },
  { value: 365, label: "In a year" },
  { value: 0, label: "Never" },
];

function NewTokenDialog({ onClose }: { onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [name, setName] = useState("");
  const [scope, setScope] = useState<TokenScope>("run");
  const [app, setApp] = useState(ALL_APPS);
  const [days, setDays] = useState(90);
  const apps = useAllApps(false);
  const appOptions = (apps.data ?? []).map(({ id, name, can, owner }) => ({
    value: id,
    label: can.own ? name : `${name} (${owner.name})`,
  }));
  const create = useMutation(
    trpc.tokens.create.mutationOptions({
      meta: { inline: true },
      onSuccess: () => queryClient.invalidateQueries(trpc.tokens.pathFilter()),
    }),
  );
  if (create.data) {
    return (
      <ShownOnceDialog
        title="Copy your token"
        description="It is shown only now. Send it in the header “Authorization: Bearer TOKEN”."
        label="Token"
        secret={create.data.token}
        onClose={onClose}
      />
    );
  }
  return (
    <Dialog
      title="New API token"
      onClose={onClose}
      onSubmit={() => create.mutate({ name, scope, app_id: app === ALL_APPS ? null : app, days: days || null })}
      submit={{ label: "Create token", busy: create.isPending }}
    >
      <Labelled label="Name" hint="What will use it, like “Nightly import”." error={fieldError(create.error, "name")}>
        <Input autoComplete="off" value={name} onChange={({ target }) => setName(target.value)} />
      </Labelled>
      <Labelled label="Scope" hint={SCOPE_WORDS[scope][app === ALL_APPS ? "allApps" : "oneApp"]}>
        <Select value={scope} options={SCOPES} onChange={setScope} />
      </Labelled>
      <div className="grid gap-3.5 sm:grid-cols-2">
        <Labelled label="App">
          <Select value={app} options={[{ value: ALL_APPS, label: "All Apps" }, ...appOptions]} onChange={setApp} />
        </Labelled>
        <Labelled label="Expires">
          <Select value={days} options={LIFETIMES} onChange={setDays} />
        </Labelled>
      </div>
      <ErrorNotice error={formError(create.error) ?? apps.error} />
    </Dialog>
  );
}

function madeBy(maker: Token, all: Token[]): Token[] {
  return all.filter(({ parent_id }) => parent_id === maker.id).flatMap((made) => [made, ...madeBy(made, all)]);
}
