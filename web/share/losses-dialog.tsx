import { useMutation } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "../api/trpc.ts";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Notice } from "../ui/notice.tsx";
import { ShareFixButton } from "./gap-notices.tsx";
import type { AccessChange, Losses } from "./use-access-change.tsx";

interface LossesDialogProps {
  change: AccessChange;
  losses: Losses;
  onClose: () => void;
}

export function LossesDialog({ change, losses: first, onClose }: LossesDialogProps): ReactNode {
  const client = useTRPCClient();
  const [losses, setLosses] = useState(first);
  const make = useMutation({ meta: { inline: true }, mutationFn: change.make, onSuccess: onClose });
  const lookAgain = async (): Promise<void> => setLosses((await client.apps.checkAccess.mutate(change.planned)).losses);
  const takesAway = change.caution !== undefined || losses.some(({ kind }) => kind !== "stage");
  return (
    <Dialog
      title={change.question}
      description={change.caution}
      onClose={onClose}
      onSubmit={() => make.mutate()}
      submit={{ label: change.action, variant: takesAway ? "danger" : "primary", busy: make.isPending }}
    >
      {(first.length > 0 || make.isError) && (
        <>
          {losses.length > 0 && (
            <ul aria-label="What would break" className="flex flex-col gap-2.5">
              {losses.map(({ message, fix }) => (
                <li key={message} className="flex gap-2">
                  <TriangleAlert size={14} className="mt-0.5 shrink-0 text-warning" />
                  <div className="wrap-anywhere flex min-w-0 flex-col items-start gap-1.5">
                    {message}
                    {fix && <ShareFixButton fix={fix} onFixed={lookAgain} />}
                  </div>
                </li>
              ))}
            </ul>
          )}
          {first.length > 0 && losses.length === 0 && <Notice tone="success">Nothing will break now.</Notice>}
          <ErrorNotice error={make.error} />
        </>
      )}
    </Dialog>
  );
}
