import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Ellipsis, Pause, Play, RefreshCw, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { TriggerReply } from "../../shared/triggers/trigger.ts";
import { useRunningApp } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { ConnectNotices } from "../connects/connect-notices.tsx";
import { ConsentDialog } from "../connects/consent-dialog.tsx";
import { useReadiness } from "../connects/use-connects.ts";
import { AppLacks, HAND_OVER, mayActForApp } from "../share/belonging.tsx";
import { useMayControl, ViewOnlyNotice } from "../share/view-only.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Menu } from "../ui/menu.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { formatCount } from "../ui/quantities.ts";
import { describeLook } from "./describe-look.ts";
import { HandOver, subjectOf } from "./hand-over.tsx";
import { triggerStarter } from "./starters.ts";
import type { TriggerEdits } from "./use-trigger-edits.ts";
import { useRefreshTriggers } from "./use-triggers.ts";

interface TriggerActionsProps {
  trigger: TriggerReply;
  edits: TriggerEdits;
  onDeleted: () => unknown;
}

export function TriggerActions({ trigger, edits, onDeleted }: TriggerActionsProps): ReactNode {
  const { id, kind, enabled, kept } = trigger;
  const { triggers } = useTRPC();
  const refresh = useRefreshTriggers();
  const [isAsking, setAsking] = useState(false);
  const [isHandingOver, setHandingOver] = useState(false);
  const handOver = mayActForApp(useRunningApp())
    ? [{ ...HAND_OVER[trigger.belongs_to], onSelect: () => setHandingOver(true) }]
    : [];
  const pause = useMutation(triggers.update.mutationOptions({ onSuccess: refresh }));
  const remove = useMutation(
    triggers.delete.mutationOptions({
      async onSuccess(): Promise<void> {
        await onDeleted();
        await refresh();
      },
    }),
  );
  const mayControl = useMayControl(trigger);
  if (!mayControl) return null;
  const lost = kept > 0 ? `, with ${formatCount(kept, "kept event")} that never ran` : "";
  return (
    <>
      {kind !== "webhook" && enabled && <LookButton id={id} />}
      {enabled ? (
        <Button key="pause" icon={Pause} busy={pause.isPending} onClick={() => pause.mutate({ id, enabled: false })}>
          Pause
        </Button>
      ) : (
        <Button variant="primary" icon={Play} busy={edits.isSaving} onClick={() => edits.save({ enabled: true })}>
          {edits.isChanged ? "Save and turn on" : "Turn on"}
        </Button>
      )}
      <Menu
        trigger={<IconButton icon={Ellipsis} label="More for this trigger" />}
        items={[...handOver, { label: "Delete", icon: Trash2, danger: true, onSelect: () => setAsking(true) }]}
      />
      {isHandingOver && <HandOver trigger={trigger} onClose={() => setHandingOver(false)} />}
      {isAsking && (
        <Dialog
          title={`Delete “${triggerStarter(trigger).title}”?`}
          description={`${kind === "webhook" ? "Its address stops working. " : ""}Its log goes too${lost}. Its runs stay.`}
          onClose={() => setAsking(false)}
          onSubmit={() => remove.mutate({ id })}
          submit={{ label: "Delete trigger", variant: "danger", busy: remove.isPending, cancelLabel: "Keep it" }}
        />
      )}
    </>
  );
}

function LookButton({ id }: { id: string }): ReactNode {
  const refresh = useRefreshTriggers();
  const look = useMutation(
    useTRPC().triggers.poll.mutationOptions({
      async onSuccess(report): Promise<void> {
        await refresh();
        toast(describeLook(report), { id, description: report.error });
      },
    }),
  );
  return (
    <Button icon={RefreshCw} busy={look.isPending} onClick={() => look.mutate({ id })}>
      Look now
    </Button>
  );
}

interface TriggerNoticesProps {
  trigger: TriggerReply;
  /** The way to its settings, where those are not in view. */
  mend?: ReactNode;
  className?: string;
}

/** All that keeps a trigger from starting runs, or has of late. */
export function TriggerNotices({ trigger, mend, className }: TriggerNoticesProps): ReactNode {
  const { id, app_id, enabled, problem, error, failures, next_look_at, kept, last_event, version } = trigger;
  const app = useRunningApp();
  const subject = { app_id, version: app.version, trigger: trigger.kind };
  const isApps = trigger.belongs_to === "app";
  const own = useReadiness(subject, app.can.run && !isApps).data;
  const readiness = isApps ? undefined : own;
  // An account that the App can do without would read as a step of the setup, and has no bearing on the log.
  const offersAccounts = enabled && !mend;
  const needs =
    readiness?.needs.filter(({ required, provider }) => required || provider?.connect || offersAccounts) ?? [];
  const isBehind = Boolean(readiness?.consent) && version !== null && version !== app.version;
  const [isReviewing, setReviewing] = useState(false);
  const review = (
    <Button size="sm" onClick={() => setReviewing(true)}>
      See what changed
    </Button>
  );
  const log = { to: "/apps/$appId/triggers/$triggerId", params: { appId: app_id, triggerId: id } } as const;
  const seeKept = (
    <>
      <Button asChild size="sm">
        <Link {...log} search={{ outcome: "kept" }}>
          See what is kept
        </Link>
      </Button>
      {!problem && mend}
    </>
  );
  return (
    <div className={clsx("flex flex-col gap-2 empty:hidden", className)}>
      <ViewOnlyNotice of={trigger} />
      {problem && (
        <Notice
          tone={enabled ? "danger" : "neutral"}
          title={enabled ? "It cannot start runs" : "It is not ready yet"}
          action={mend}
        >
          {problem}
        </Notice>
      )}
      {error && (
        <Notice
          tone="danger"
          title={failures > 1 ? `Its last ${failures} looks failed` : "Its last look failed"}
          action={mend}
        >
          {error} {enabled && next_look_at && `It tries again ${describeMoment(next_look_at)}.`}
        </Notice>
      )}
      {kept > 0 && (
        <Notice tone="warning" title={`${formatCount(kept, "event is", "events are")} kept`} action={seeKept}>
          {last_event?.outcome === "kept" && last_event.reason} An event that cannot start its run waits until that is
          mended{enabled ? "" : " and the trigger is on"}, and then starts by itself.
        </Notice>
      )}
      {last_event?.outcome === "refused" && (
        <Notice tone="warning" title={`The last event was refused ${describeMoment(last_event.received_at)}`}>
          {last_event.reason}
        </Notice>
      )}
      {isBehind && (
        <Notice tone="warning" title={`It stays on v${version} for now`} action={review}>
          Someone else has changed this App since you allowed it, and it runs with your connects. It moves to v
          {app.version} once you have allowed that too.
        </Notice>
      )}
      {isApps && <AppLacks subject={subjectOf(app_id, trigger)} />}
      {readiness && (
        <ConnectNotices
          subject={subject}
          readiness={{ ...readiness, needs, consent: isBehind ? null : readiness.consent }}
        />
      )}
      {isReviewing && (
        <ConsentDialog subject={subject} appName={app.name} owner={app.owner} onClose={() => setReviewing(false)} />
      )}
    </div>
  );
}
