import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { IntegrationView } from "../../../shared/connects/integration.ts";
import type { Consent } from "../../../shared/connects/readiness.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { ConsentDialog } from "../../connects/consent-dialog.tsx";
import { KeyDialog } from "../../connects/key-dialog.tsx";
import { LoginDialog } from "../../connects/login-dialog.tsx";
import { useFollowConnects, useReadiness, useRefreshConnects } from "../../connects/use-connects.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { PermissionsDialog } from "./permissions-dialog.tsx";
import { ProviderIcon, SetupSection } from "./setup-section.tsx";
import { SharedSection } from "./shared-section.tsx";

export function ConnectSettings(): ReactNode {
  useFollowConnects();
  const providers = useQuery(useTRPC().connects.list.queryOptions());
  const isAdmin = useActor().role === "admin";
  return (
    <>
      <Section
        title="Your connects"
        description="An App that you run acts as you at these services. Nobody else’s run can use them."
      >
        <Loaded query={providers}>
          {(list) => (
            <ul className="divide-y rounded-lg border">
              {list.map((provider) => (
                <ConnectRow key={provider.id} provider={provider} />
              ))}
            </ul>
          )}
        </Loaded>
      </Section>
      {isAdmin && <SharedSection />}
      <ConsentSection />
      {isAdmin && <SetupSection />}
    </>
  );
}

function ConnectRow({ provider }: { provider: IntegrationView }): ReactNode {
  const [dialog, setDialog] = useState<"permissions" | "key" | "login" | "revoke">();
  const isAdmin = useActor().role === "admin";
  const close = (): void => setDialog(undefined);
  const { name, connect, can_authorize, key, login } = provider;
  return (
    <li aria-label={name} className="flex flex-wrap items-center gap-3 px-3.5 py-2.5">
      <ProviderIcon id={provider.id} />
      <div className="min-w-40 flex-1">
        <p className="flex items-center gap-2 font-medium">
          {name}
          {connect && (
            <Badge tone={connect.lapsed ? "warning" : "success"}>
              {connect.lost ? "Not restored" : connect.lapsed ? "Expired" : "Connected"}
            </Badge>
          )}
        </p>
        <p className="wrap-anywhere text-muted text-sm">{describe(provider)}</p>
      </div>
      {!can_authorize && !key && !login && (
        <span className="text-muted text-sm">{describeObstacle(provider, isAdmin)}</span>
      )}
      {login && (
        <Button size="sm" onClick={() => setDialog("login")}>
          {connect && !connect.lapsed ? "Change" : "Connect"}
        </Button>
      )}
      {key && (
        <Button size="sm" onClick={() => setDialog("key")}>
          {connect?.pasted ? "Replace the key" : "Paste a key"}
        </Button>
      )}
      {can_authorize && (
        <Button size="sm" onClick={() => setDialog("permissions")}>
          {connect && !connect.lapsed && !connect.pasted ? "Change permissions" : "Authorize"}
        </Button>
      )}
      {connect && (
        <Button size="sm" variant="danger" onClick={() => setDialog("revoke")}>
          Revoke
        </Button>
      )}
      {dialog === "permissions" && <PermissionsDialog provider={provider} onClose={close} />}
      {dialog === "key" && <KeyDialog provider={provider} onClose={close} />}
      {dialog === "login" && login && <LoginDialog provider={provider} form={login} onClose={close} />}
      {dialog === "revoke" && <RevokeDialog provider={provider} onClose={close} />}
    </li>
  );
}

function ConsentSection(): ReactNode {
  const consents = useQuery(useTRPC().consents.list.queryOptions(undefined, { staleTime: 0 }));
  return (
    <Section
      title="Apps that you have allowed"
      description="An App that holds someone else’s work asks before it uses your connects, and again when it wants more."
    >
      <Loaded query={consents}>
        {(list) =>
          list.length === 0 ? (
            <p className="rounded-lg border px-3.5 py-3 text-muted">None has asked yet.</p>
          ) : (
            <ul className="divide-y rounded-lg border">
              {list.map((consent) => (
                <ConsentRow key={consent.app_id} consent={consent} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}

function describeObstacle({ secret_lost }: IntegrationView, isAdmin: boolean): string {
  if (secret_lost)
    return isAdmin ? "Enter its client secret below first" : "An admin must enter its client secret again";
  return isAdmin ? "Set it up below first" : "An admin must set it up";
}

function describe({ description, permissions, connect, login }: IntegrationView): string {
  if (!connect) return description;
  const granted = permissions.filter(({ id }) => connect.permissions.includes(id)).map(({ label }) => label);
  return joinFacts(connect.account ?? description, ...(connect.pasted && !login ? ["A pasted key"] : granted));
}

function RevokeDialog({
  provider: { id, name, login },
  onClose,
}: {
  provider: IntegrationView;
  onClose: () => void;
}): ReactNode {
  const refresh = useRefreshConnects();
  const deleted = login
    ? "The password is deleted here."
    : `The token is deleted here. To end it for good, remove it at ${name} too.`;
  const revoke = useMutation(
    useTRPC().connects.revoke.mutationOptions({
      async onSuccess({ revoked_at_provider }): Promise<void> {
        toast(revoked_at_provider ? `${name} is revoked.` : deleted);
        await refresh();
        onClose();
      },
    }),
  );
  return (
    <Dialog
      title={`Revoke ${name}?`}
      description="Your runs and triggers that need it fail until you connect it again, and so do runs under way."
      onClose={onClose}
      onSubmit={() => revoke.mutate({ id })}
      submit={{ label: `Revoke ${name}`, variant: "danger", busy: revoke.isPending, cancelLabel: "Keep it" }}
    />
  );
}

function ConsentRow({ consent }: { consent: Consent }): ReactNode {
  const { app_id, app_name, owner_id, owner_name, accepted_at, accepted_version, current_version, unfinished_runs } =
    consent;
  const isOwn = useActor().id === owner_id;
  const [confirming, setConfirming] = useState(false);
  const [reviewing, setReviewing] = useState(false);
  const news = useReadiness({ app_id }).data?.consent;
  const withdraw = useMutation(useTRPC().consents.withdraw.mutationOptions({ onSettled: useRefreshConnects() }));
  return (
    <li aria-label={app_name} className="flex flex-wrap items-center gap-3 px-3.5 py-2.5">
      <div className="min-w-40 flex-1">
        <Link to="/apps/$appId/run" params={{ appId: app_id }} className="wrap-anywhere font-medium hover:underline">
          {app_name}
        </Link>
        <p className="text-muted text-sm">
          {joinFacts(
            isOwn ? "Yours, with someone else’s work in it" : `By ${owner_name}`,
            `${accepted_version === null ? "draft" : `v${accepted_version}`} allowed ${describeMoment(accepted_at)}`,
            accepted_version !== current_version && `now at v${current_version}`,
          )}
        </p>
      </div>
      {news && (
        <Button size="sm" onClick={() => setReviewing(true)}>
          See what changed
        </Button>
      )}
      <Button
        size="sm"
        variant="danger"
        busy={withdraw.isPending}
        onClick={() => (unfinished_runs > 0 ? setConfirming(true) : withdraw.mutate({ app_id }))}
      >
        Withdraw
      </Button>
      {confirming && (
        <Dialog
          title={`Stop ${app_name} from using your connects?`}
          description={`You have ${formatCount(unfinished_runs, "run")} of it under way, which this cancels. What was already sent stays sent.`}
          onClose={() => setConfirming(false)}
          onSubmit={() => withdraw.mutate({ app_id })}
          submit={{
            label: "Withdraw and cancel",
            variant: "danger",
            busy: withdraw.isPending,
            cancelLabel: "Keep allowing it",
          }}
        />
      )}
      {reviewing && (
        <ConsentDialog
          subject={{ app_id }}
          appName={app_name}
          owner={{ id: owner_id, name: owner_name }}
          onClose={() => setReviewing(false)}
        />
      )}
    </li>
  );
}
