import { useMutation } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useTRPC } from "../api/trpc.ts";
import { Dialog } from "../ui/dialog.tsx";
import { SubmitActions } from "../ui/submit-actions.tsx";
import type { Schedule } from "./use-schedules.ts";

/** Opened by the notice that a restored run's results were not emailed. */
export function HeldEmailsDialog({ schedule: { id, email_to } }: { schedule: Schedule }): ReactNode {
  const { email: runId } = useSearch({ strict: false });
  const navigate = useNavigate();
  const close = (): void => void navigate({ to: ".", search: { schedule: id }, replace: true });
  const send = useMutation(
    useTRPC().schedules.sendHeldEmails.mutationOptions({
      onSuccess(): void {
        toast("The results are on their way.");
        close();
      },
    }),
  );
  if (!runId) return null;
  return (
    <Dialog
      title="Email these results?"
      description={`The run was restored from a backup, so ${new Intl.ListFormat("en-GB").format(email_to)} may have had them already. Send them only if they did not arrive.`}
      onClose={close}
      onSubmit={() => send.isPending || send.mutate({ id, execution_id: runId })}
      actions={
        <SubmitActions onCancel={close} busy={send.isPending}>
          Send the results
        </SubmitActions>
      }
    />
  );
}
