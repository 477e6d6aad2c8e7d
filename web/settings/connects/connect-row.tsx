import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { ProviderView } from "../../../shared/connects/provider.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { KeyDialog } from "../../connects/key-dialog.tsx";
import { useRefreshConnects } from "../../connects/use-connects.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { PermissionsDialog } from "./permissions-dialog.tsx";
import { ProviderIcon } from "./provider-icon.tsx";

export function ConnectRow({ provider }: { provider: ProviderView }): ReactNode {
  const [dialog, setDialog] = useState<"permissions" | "key" | "revoke">();
  const isAdmin = useActor().role === "admin";
  const close = (): void => setDialog(undefined);
  const { name, connect, can_authorize, key } = provider;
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
      {!can_authorize && !key && <span className="text-muted text-sm">{describeObstacle(provider, isAdmin)}</span>}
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
      {dialog === "revoke" && <RevokeDialog provider={provider} onClose={close} />}
    </li>
  );
}

function describeObstacle({ secret_lost }: ProviderView, isAdmin: boolean): string {
  if (secret_lost)
    return isAdmin ? "Enter its client secret below first" : "An admin must enter its client secret again";
  return isAdmin ? "Set it up below first" : "An admin must set it up";
}

function describe({ description, permissions, connect }: ProviderView): string {
  if (!connect) return description;
  const granted = permissions.filter(({ id }) => connect.permissions.includes(id)).map(({ label }) => label);
  return joinFacts(connect.account ?? description, ...(connect.pasted ? ["A pasted key"] : granted));
}

function RevokeDialog({ provider: { id, name }, onClose }: { provider: ProviderView; onClose: () => void }): ReactNode {
  const refresh = useRefreshConnects();
  const revoke = useMutation(
    useTRPC().connects.revoke.mutationOptions({
      async onSuccess({ revoked_at_provider }): Promise<void> {
        toast(
          revoked_at_provider
            ? `${name} is revoked.`
            : `The token is deleted here. To end it for good, remove it at ${name} too.`,
        );
        await refresh();
        onClose();
      },
    }),
  );
  return (
    <Dialog
      title={`Revoke ${name}?`}
      description="Your runs that need it fail until you connect it again, and so do those under way."
      onClose={onClose}
      onSubmit={() => revoke.mutate({ id })}
      actions={
        <>
          <Button onClick={onClose}>Keep it</Button>
          <Button type="submit" variant="danger" busy={revoke.isPending}>
            Revoke {name}
          </Button>
        </>
      }
    />
  );
}
