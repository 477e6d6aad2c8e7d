import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useApp } from "../../api/app.ts";
import { refusalOf } from "../../api/refusal.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { DollarInput, readDollars } from "../../settings/dollar-input.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { numberOrText } from "../../ui/number-box.tsx";
import { SubmitActions } from "../../ui/submit-actions.tsx";

interface LinkLimitsDialogProps {
  link: Outputs["publicLinks"]["get"];
  onClose: () => void;
}

export function LinkLimitsDialog({ link, onClose }: LinkLimitsDialogProps): ReactNode {
  const { id } = useApp();
  const { publicLinks } = useTRPC();
  const queryClient = useQueryClient();
  const [perMinute, setPerMinute] = useState(String(link.runs_per_minute));
  const [perDay, setPerDay] = useState(String(link.runs_per_day));
  const [perVisitor, setPerVisitor] = useState(String(link.runs_per_visitor));
  const [cost, setCost] = useState(String(link.cost_per_day_usd));
  const [share, setShare] = useState(String(link.visitor_cost_percent));
  const save = useMutation(
    publicLinks.setLimits.mutationOptions({
      meta: { inline: true },
      onSuccess: (saved) => queryClient.setQueryData(publicLinks.get.queryKey({ id }), saved),
    }),
  );
  const issues = refusalOf(save.error)?.issues ?? [];
  const faultAt = (key: string): string | undefined => issues.find(({ path }) => path === key)?.message;

  function submit(): void {
    // The server refuses what is no number, or is 0, and says what each limit takes.
    const limits = {
      runs_per_minute: countIn(perMinute),
      runs_per_day: countIn(perDay),
      runs_per_visitor: countIn(perVisitor),
      cost_per_day_usd: readDollars(cost) ?? 0,
      visitor_cost_percent: countIn(share.replace("%", "")),
    };
    save.mutate({ id, ...limits }, { onSuccess: onClose });
  }

  return (
    <Dialog
      title="Limits of the public link"
      description="A day ends at midnight UTC."
      onClose={onClose}
      onSubmit={submit}
      actions={
        <SubmitActions onCancel={onClose} busy={save.isPending}>
          Save
        </SubmitActions>
      }
    >
      <Labelled label="Runs a minute" error={faultAt("runs_per_minute")}>
        <Input inputMode="numeric" value={perMinute} onChange={({ target }) => setPerMinute(target.value)} />
      </Labelled>
      <Labelled label="Runs a day" error={faultAt("runs_per_day")}>
        <Input inputMode="numeric" value={perDay} onChange={({ target }) => setPerDay(target.value)} />
      </Labelled>
      <Labelled
        label="Runs a day for one visitor"
        hint="People who share a network address, as in one office, count as one visitor."
        error={faultAt("runs_per_visitor")}
      >
        <Input inputMode="numeric" value={perVisitor} onChange={({ target }) => setPerVisitor(target.value)} />
      </Labelled>
      <Labelled
        label="Cost a day"
        hint="For models, searches and pictures. One that has no price is not used."
        error={faultAt("cost_per_day_usd")}
      >
        <DollarInput value={cost} onChange={setCost} />
      </Labelled>
      <Labelled label="One visitor’s share of that cost, in percent" error={faultAt("visitor_cost_percent")}>
        <Input inputMode="numeric" value={share} onChange={({ target }) => setShare(target.value)} />
      </Labelled>
      {issues.length === 0 && <ErrorNotice error={save.error} />}
    </Dialog>
  );
}

function countIn(text: string): number {
  const count = numberOrText(text);
  return typeof count === "number" ? count : 0;
}
