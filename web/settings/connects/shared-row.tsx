import { useMutation } from "@tanstack/react-query";
import { Ellipsis, KeyRound, LogIn, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { impersonal } from "../../../shared/connects/impersonal.ts";
import type { IntegrationView } from "../../../shared/connects/integration.ts";
import type { SharedConnect } from "../../../shared/connects/shared-connect.ts";
import { messageOf, refusalOf } from "../../api/refusal.ts";
import { useTRPC } from "../../api/trpc.ts";
import { GrantDialog } from "../../connects/grant-dialog.tsx";
import { KeyDialog } from "../../connects/key-dialog.tsx";
import { LoginDialog } from "../../connects/login-dialog.tsx";
import { describeAudience, describePurposes } from "../../connects/purposes.tsx";
import { ReachList } from "../../connects/reach-list.tsx";
import { useRefreshConnects } from "../../connects/use-connects.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Menu } from "../../ui/menu.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { PermissionsDialog } from "./permissions-dialog.tsx";
import { ProviderIcon } from "./setup-section.tsx";

type Way = "permissions" | "key" | "login";

/** The ways to connect it, the usual one first. */
function waysOf(provider: IntegrationView | null): { way: Way; label: string }[] {
  if (!provider) return [];
  const { connect, can_authorize, key, login } = provider;
  const isWorking = connect?.lapsed === false;
  const signIn = connect?.pasted === false ? (isWorking ? "Change permissions or account" : "Reconnect") : "Authorize";
  return [
    ...(can_authorize ? [{ way: "permissions" as const, label: signIn }] : []),
    ...(key ? [{ way: "key" as const, label: connect?.pasted ? "Replace the key" : "Paste a key" }] : []),
    ...(login ? [{ way: "login" as const, label: isWorking ? "Change the login" : "Connect" }] : []),
  ];
}

/** `isNew` goes straight on to connecting it, where there is only one way. */
export function SharedRow({ shared, isNew }: { shared: SharedConnect; isNew: boolean }): ReactNode {
  const { name, provider, grants } = shared;
  const ways = waysOf(provider);
  const [dialog, setDialog] = useState<Way | "grant" | "rename" | "delete" | undefined>(
    isNew && ways.length === 1 ? ways[0]?.way : undefined,
  );
  const close = (): void => setDialog(undefined);
  const connect = provider?.connect;
  const isWorking = connect?.lapsed === false;
  return (
    <li aria-label={name} className="flex flex-col gap-2.5 px-3.5 py-2.5">
      <div className="flex flex-wrap items-center gap-3">
        <ProviderIcon id={provider?.id ?? ""} />
        <div className="min-w-52 flex-1">
          <p className="wrap-anywhere flex items-center gap-2 font-medium">
            {name}
            <Badge tone={isWorking ? "success" : "warning"}>
              {isWorking ? "Connected" : !connect ? "Not connected" : connect.lost ? "Not restored" : "Expired"}
            </Badge>
          </p>
          <p className="wrap-anywhere text-muted text-sm">{describe(provider)}</p>
        </div>
        {!isWorking &&
          ways.map(({ way, label }) => (
            <Button key={way} size="sm" onClick={() => setDialog(way)}>
              {label}
            </Button>
          ))}
        {isWorking && (
          <Button size="sm" onClick={() => setDialog("grant")}>
            Grant to an App
          </Button>
        )}
        <Menu
          trigger={<IconButton icon={Ellipsis} label={`More for ${name}`} />}
          items={[
            ...(isWorking ? ways : []).map(({ way, label }) => ({
              label,
              icon: way === "key" ? KeyRound : LogIn,
              onSelect: () => setDialog(way),
            })),
            { label: "Rename", icon: Pencil, onSelect: () => setDialog("rename") },
            { label: "Delete", icon: Trash2, danger: true, onSelect: () => setDialog("delete") },
          ]}
        />
      </div>
      {grants.length > 0 && (
        <ul aria-label={`Apps that are granted ${name}`} className="divide-y rounded-md border sm:ml-11">
          {grants.map((grant) => (
            <GrantRow key={grant.app.id} shared={shared} grant={grant} />
          ))}
        </ul>
      )}
      {provider && dialog === "permissions" && (
        <PermissionsDialog provider={provider} shared={shared} onClose={close} />
      )}
      {provider && dialog === "key" && <KeyDialog provider={provider} shared={shared} onClose={close} />}
      {provider?.login && dialog === "login" && (
        <LoginDialog provider={provider} form={provider.login} shared={shared} onClose={close} />
      )}
      {provider && dialog === "grant" && <GrantDialog provider={provider} sharedId={shared.id} onClose={close} />}
      {dialog === "rename" && <RenameDialog shared={shared} onClose={close} />}
      {dialog === "delete" && <DeleteDialog shared={shared} onClose={close} />}
    </li>
  );
}

function describe(provider: IntegrationView | null): string {
  if (!provider) return "Its service has been removed";
  const { name, connect, permissions, login } = provider;
  if (!connect) return joinFacts(name, waysOf(provider).length === 0 && "set it up below first");
  const held = permissions.filter(({ id }) => connect.permissions.includes(id)).map(({ label }) => impersonal(label));
  return joinFacts(name, connect.account, ...(connect.pasted && !login ? ["A pasted key"] : held));
}

function GrantRow({ shared, grant }: { shared: SharedConnect; grant: SharedConnect["grants"][number] }): ReactNode {
  const { app, audience, for_runs, granted_by, granted_at } = grant;
  const [dialog, setDialog] = useState<"review" | "shown" | "revoke">();
  const close = (): void => setDialog(undefined);
  const revoke = useMutation(useTRPC().sharedConnects.revoke.mutationOptions({ onSettled: useRefreshConnects() }));
  return (
    <li aria-label={app.name} className="flex flex-wrap items-center gap-2 px-3 py-2">
      <div className="wrap-anywhere min-w-52 flex-1">
        <p className="flex items-center gap-2 font-medium">
          {app.name} {app.archived && <Badge>Archived</Badge>}
        </p>
        <p className="text-muted text-sm">
          {joinFacts(describePurposes(grant), `granted by ${granted_by} ${describeMoment(granted_at)}`)}
        </p>
        {for_runs && <p className="text-muted text-sm">{describeAudience(audience)}</p>}
      </div>
      {(for_runs || grant.can_review) && (
        <Button size="sm" onClick={() => setDialog(grant.can_review ? "review" : "shown")}>
          {grant.can_review ? "Review" : "See the grant"}
        </Button>
      )}
      <Button size="sm" variant="danger" onClick={() => setDialog("revoke")}>
        Revoke
      </Button>
      {dialog === "review" && shared.provider && (
        <GrantDialog provider={shared.provider} sharedId={shared.id} app={app} onClose={close} />
      )}
      {dialog === "shown" && (
        <Dialog
          title={`What ${app.name} is granted`}
          description="The App is not shared with you, so one of its editors must ask for a change."
          onClose={close}
        >
          <ReachList grants={grant.reach} />
        </Dialog>
      )}
      {dialog === "revoke" && (
        <Dialog
          title={`Take “${shared.name}” from ${app.name}?`}
          description={`${for_runs ? "Its runs, schedules and triggers that need it stop at once, and so do runs under way. " : ""}${grant.for_alerts ? "Its alerts no longer reach Slack. " : ""}Its editors are told.`}
          onClose={close}
          onSubmit={() => revoke.mutate({ id: shared.id, app_id: app.id })}
          submit={{ label: "Revoke the grant", variant: "danger", busy: revoke.isPending, cancelLabel: "Keep it" }}
        />
      )}
    </li>
  );
}

interface SharedDialogProps {
  shared: SharedConnect;
  onClose: () => void;
}

function RenameDialog({ shared, onClose }: SharedDialogProps): ReactNode {
  const refresh = useRefreshConnects();
  const [name, setName] = useState(shared.name);
  const rename = useMutation(
    useTRPC().sharedConnects.rename.mutationOptions({
      meta: { inline: true },
      onSuccess: () => refresh().then(onClose),
    }),
  );
  const error = rename.error && (refusalOf(rename.error)?.issues[0]?.message ?? messageOf(rename.error));
  return (
    <Dialog
      title={`Rename “${shared.name}”`}
      onClose={onClose}
      onSubmit={() => rename.mutate({ id: shared.id, name })}
      submit={{ label: "Rename", busy: rename.isPending }}
    >
      <Labelled label="Name" error={error}>
        <Input value={name} onChange={({ target }) => setName(target.value)} />
      </Labelled>
    </Dialog>
  );
}

function DeleteDialog({ shared: { id, name, provider, grants }, onClose }: SharedDialogProps): ReactNode {
  const refresh = useRefreshConnects();
  const remove = useMutation(
    useTRPC().sharedConnects.delete.mutationOptions({
      async onSuccess({ revoked_at_provider }): Promise<void> {
        const isAlive = provider?.connect && !provider.login && !revoked_at_provider;
        toast(`“${name}” is deleted.${isAlive ? ` To end its key for good, remove it at ${provider.name} too.` : ""}`);
        await refresh();
      },
    }),
  );
  return (
    <Dialog
      title={`Delete “${name}”?`}
      description={`Its key is deleted. ${grants.length > 0 ? "All this stops at once, and the editors are told:" : "No App is granted it."}`}
      onClose={onClose}
      onSubmit={() => remove.mutate({ id })}
      submit={{ label: "Delete the connect", variant: "danger", busy: remove.isPending, cancelLabel: "Keep it" }}
    >
      {grants.length > 0 && (
        <ul className="wrap-anywhere list-disc pl-4">
          {grants.map((grant) => (
            <li key={grant.app.id}>
              {grant.app.name}: {describePurposes(grant).replace("For ", "")}
            </li>
          ))}
        </ul>
      )}
    </Dialog>
  );
}
