import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { IntegrationView } from "../../shared/connects/integration.ts";
import { messageOf, refusalOf } from "../api/refusal.ts";
import { useTRPCClient } from "../api/trpc.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { type SharedRef, useRefreshConnects } from "./use-connects.ts";

interface KeyDialogProps {
  provider: IntegrationView;
  shared?: SharedRef;
  /** Given where a run has failed for want of this key. */
  onRetry?: () => void;
  onClose: () => void;
}

export function KeyDialog({ provider, shared, onRetry, onClose }: KeyDialogProps): ReactNode {
  const refresh = useRefreshConnects();
  const { connects, sharedConnects } = useTRPCClient();
  const [key, setKey] = useState("");
  const paste = useMutation({
    mutationFn: (): Promise<unknown> =>
      shared
        ? sharedConnects.pasteKey.mutate({ id: shared.id, key })
        : connects.pasteKey.mutate({ id: provider.id, key }),
    meta: { inline: true },
    gcTime: 0,
    onSuccess: () => refresh().then(onClose).then(onRetry),
  });
  const error = paste.error && (refusalOf(paste.error)?.issues[0]?.message ?? messageOf(paste.error));
  return (
    <Dialog
      title={onRetry ? `Replace your ${provider.name} key` : `Connect ${(shared ?? provider).name}`}
      description={`It is stored encrypted, used only ${shared ? "by the Apps that it is granted to" : "in your own runs"}, and never shown again.`}
      onClose={onClose}
      onSubmit={() => paste.mutate()}
      submit={{ label: onRetry ? "Replace and retry" : "Connect", busy: paste.isPending }}
    >
      <Labelled
        label={provider.key?.label}
        hint={shared ? provider.key?.hint.replace("Your own key", "The team’s key") : provider.key?.hint}
        error={error}
      >
        <Input type="password" autoComplete="off" value={key} onChange={(event) => setKey(event.target.value)} />
      </Labelled>
    </Dialog>
  );
}
