import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { IntegrationView } from "../../shared/connects/integration.ts";
import { messageOf, refusalOf } from "../api/refusal.ts";
import { useTRPC } from "../api/trpc.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { useRefreshConnects } from "./use-connects.ts";

interface KeyDialogProps {
  provider: IntegrationView;
  /** Given where a run has failed for want of this key. */
  onRetry?: () => void;
  onClose: () => void;
}

export function KeyDialog({ provider, onRetry, onClose }: KeyDialogProps): ReactNode {
  const refresh = useRefreshConnects();
  const [key, setKey] = useState("");
  const paste = useMutation(
    useTRPC().connects.pasteKey.mutationOptions({
      meta: { inline: true },
      gcTime: 0,
      onSuccess: () => refresh().then(onClose).then(onRetry),
    }),
  );
  const error = paste.error && (refusalOf(paste.error)?.issues[0]?.message ?? messageOf(paste.error));
  return (
    <Dialog
      title={onRetry ? `Replace your ${provider.name} key` : `Connect ${provider.name}`}
      description="It is stored encrypted, used only in your own runs, and never shown again."
      onClose={onClose}
      onSubmit={() => paste.mutate({ id: provider.id, key })}
      submit={{ label: onRetry ? "Replace and retry" : "Connect", busy: paste.isPending }}
    >
      <Labelled label={provider.key?.label} hint={provider.key?.hint} error={error}>
        <Input type="password" autoComplete="off" value={key} onChange={(event) => setKey(event.target.value)} />
      </Labelled>
    </Dialog>
  );
}
