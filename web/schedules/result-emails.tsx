import { useMutation } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { MailCheck, MailWarning } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useTRPC } from "../api/trpc.ts";
import { useMayControl } from "../share/view-only.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Notice } from "../ui/notice.tsx";
import { type Schedule, type Tick, useRefreshSchedules } from "./use-schedules.ts";

type Email = Tick["emails"][number];

const listOf = (emails: Email[]): string =>
  new Intl.ListFormat("en-GB").format(emails.map(({ recipient }) => recipient));

export function EmailProblems({ schedule: { email_problems } }: { schedule: Schedule }): ReactNode {
  if (email_problems.length === 0) return null;
  return (
    <Notice tone="warning" title="Its results will not reach everyone">
      {email_problems.join(" ")}
    </Notice>
  );
}

/** Whom one run's results have reached, and whom they have not. */
export function TickEmails({ schedule, tick }: { schedule: Schedule; tick: Tick }): ReactNode {
  const { emails, execution_id } = tick;
  const mayControl = useMayControl(schedule);
  if (!execution_id || emails.length === 0) return null;
  const sent = emails.filter(({ status }) => status === "sent");
  const sending = emails.filter(({ status }) => status === "sending");
  const unsent = emails.filter(({ reason }) => reason !== null);
  const reasons = new Set(unsent.map(({ reason }) => reason));
  return (
    <div className="wrap-anywhere flex w-full flex-col gap-1 text-muted text-sm sm:pl-39">
      {sent.length > 0 && (
        <p className="flex gap-1.5">
          <MailCheck size={14} className="mt-0.5 shrink-0" /> Emailed to {listOf(sent)}
        </p>
      )}
      {sending.length > 0 && <p>Sending to {listOf(sending)}…</p>}
      {[...reasons].map((reason) => (
        <p key={reason} className="flex gap-1.5">
          <MailWarning size={14} className="mt-0.5 shrink-0 text-danger" />
          <span>
            <span className="font-medium text-ink">
              Not emailed to {listOf(unsent.filter((email) => email.reason === reason))}.
            </span>{" "}
            {reason}
          </span>
        </p>
      ))}
      {mayControl && unsent.some(({ recipient }) => schedule.email_to.includes(recipient)) && (
        <Button asChild size="sm" className="self-start">
          <Link to="." search={{ schedule: schedule.id, email: execution_id }}>
            Email them now…
          </Link>
        </Button>
      )}
    </div>
  );
}

/** Opened from the history, or by the notice that a run's results were not emailed. */
export function UnsentEmailsDialog({ schedule: { id }, ticks }: { schedule: Schedule; ticks: Tick[] }): ReactNode {
  const { email: runId } = useSearch({ strict: false });
  const navigate = useNavigate();
  const refresh = useRefreshSchedules();
  const close = (): void => void navigate({ to: ".", search: { schedule: id }, replace: true });
  const send = useMutation(
    useTRPC().schedules.sendUnsentEmails.mutationOptions({
      meta: { inline: true },
      onSuccess(): void {
        toast("The results are on their way.");
        void refresh();
        close();
      },
    }),
  );
  const unsent = ticks.find((tick) => tick.execution_id === runId)?.emails.filter(({ reason }) => reason !== null);
  if (!runId || unsent?.length === 0) return null;
  return (
    <Dialog
      title="Email these results?"
      description={`They go only to ${unsent ? listOf(unsent) : "those who have not had them"}.`}
      onClose={close}
      onSubmit={() => send.isPending || send.mutate({ id, execution_id: runId })}
      submit={{ label: "Send the results", busy: send.isPending }}
    >
      <ErrorNotice error={send.error} />
      {!send.error &&
        [...new Set(unsent?.map(({ reason }) => reason))].map((reason) => (
          <p key={reason} className="wrap-anywhere text-muted">
            {reason}
          </p>
        ))}
    </Dialog>
  );
}
