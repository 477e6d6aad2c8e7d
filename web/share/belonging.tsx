import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type LucideIcon, User, Users } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import type { BelongsTo } from "../../shared/team/automation.ts";
import { type Inputs, useTRPC } from "../api/trpc.ts";
import { AppSharedNotices } from "../connects/app-shared-notices.tsx";
import { useReadiness } from "../connects/use-connects.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Notice } from "../ui/notice.tsx";

// Whose a schedule, a trigger or a webhook is: choosing that, showing it, and changing it.

type Subject = Inputs["triggers"]["asApp"];

const CHOICES: Record<BelongsTo, string> = { app: "The App", me: "Only me" };

/** The way out of each state, as a menu lists it. */
export const HAND_OVER: Record<BelongsTo, { label: string; icon: LucideIcon }> = {
  me: { label: "Hand over to the App", icon: Users },
  app: { label: "Make it only mine", icon: User },
};

export function mayActForApp(app: { can: { edit: boolean; run: boolean } } | undefined): boolean {
  return Boolean(app?.can.edit && app.can.run);
}

interface Belonging {
  /** Undefined until it is known whether the App has all that it needs. */
  value: BelongsTo | undefined;
  onChange(value: BelongsTo): void;
  lacks: string[];
  /** What to know before choosing the App. */
  caution: string | undefined;
  /** What to save. */
  settle(): Promise<BelongsTo>;
}

/** Something new belongs to the App if that would work, until the person says otherwise. */
export function useNewBelonging(subject: Subject, mayChoose: boolean): Belonging {
  const { asApp } = useTRPC().triggers;
  const queryClient = useQueryClient();
  const [chosen, choose] = useState<BelongsTo | undefined>(mayChoose ? undefined : "me");
  const { data, isError } = useQuery(
    asApp.queryOptions(subject, { enabled: mayChoose, placeholderData: keepPreviousData }),
  );
  const usual = ({ lacks }: { lacks: string[] }): BelongsTo => (lacks.length > 0 ? "me" : "app");
  const value = chosen ?? (isError ? "me" : data && usual(data));
  return {
    value,
    onChange: choose,
    caution: data && describeOwnWebhooks(data.own_webhooks),
    lacks: data?.lacks ?? [],
    // What is on screen may be the answer to the settings as they were a moment ago. It never widens unseen.
    settle: async () =>
      chosen ?? (value === "me" ? value : usual(await queryClient.ensureQueryData(asApp.queryOptions(subject)))),
  };
}

interface BelongsToChoiceProps {
  value: BelongsTo | undefined;
  onChange: (value: BelongsTo) => void;
  hints?: Record<BelongsTo, string>;
  lacks?: string[];
  caution?: string | undefined;
}

const RUNS_AS: Record<BelongsTo, string> = {
  app: "All its editors see it, change it and open its runs. It goes on if you leave.",
  me: "It runs as you, with your connects. Nobody else sees it or opens its runs.",
};

export function BelongsToChoice({
  value,
  onChange,
  hints = RUNS_AS,
  lacks = [],
  caution,
}: BelongsToChoiceProps): ReactNode {
  const name = useId();
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-semibold text-sm">Belongs to</legend>
      {(["app", "me"] as const).map((option) => (
        <label
          key={option}
          className="grid grid-cols-[auto_1fr] items-center gap-x-2 rounded-md border border-line-strong px-2.5 py-2 hover:bg-subtle has-checked:border-ink has-checked:bg-subtle"
        >
          <input
            type="radio"
            name={name}
            aria-labelledby={`${name}-${option}`}
            aria-describedby={`${name}-${option}-hint`}
            className="accent-ink"
            checked={option === value}
            onChange={() => onChange(option)}
          />
          <span id={`${name}-${option}`} className="font-medium">
            {CHOICES[option]}
          </span>
          <span id={`${name}-${option}-hint`} className="col-start-2 text-muted text-sm">
            {hints[option]}
          </span>
        </label>
      ))}
      {lacks.length > 0 && (
        <Notice tone={value === "app" ? "warning" : "neutral"} title="As the App’s, it could not run yet">
          <Lacks lacks={lacks} />
        </Notice>
      )}
      {value === "app" && caution && <Notice>{caution}</Notice>}
    </fieldset>
  );
}

function describeOwnWebhooks(count: number): string | undefined {
  if (count === 0) return undefined;
  const [subject, object] = count === 1 ? ["webhook on this App is", "it"] : ["webhooks on this App are", "them"];
  return `Your own outgoing ${subject} not called for the App’s runs. You can hand ${object} over too, under Settings.`;
}

function Lacks({ lacks }: { lacks: string[] }): ReactNode {
  return (
    <ul className="flex flex-col gap-1">
      {lacks.map((lack) => (
        <li key={lack}>{lack}</li>
      ))}
    </ul>
  );
}

/** Of something that belongs to the App, for which the viewer's own connects and consent count for nothing. */
export function AppLacks({ subject }: { subject: Subject }): ReactNode {
  const { app_id, pinned_version, kind } = subject;
  const asApp = { app_id, version: pinned_version ?? undefined, trigger: kind ?? "schedule", as_app: true } as const;
  const uses = useReadiness(asApp).data?.shared ?? [];
  const all = useQuery(useTRPC().triggers.asApp.queryOptions(subject, { staleTime: 0 })).data?.lacks ?? [];
  // A shared connect has a notice of its own, with the way to mend it.
  const lacks = all.map((lack) => uses.reduce((rest, { problem }) => rest.replace(problem ?? "", ""), lack).trim());
  return (
    <>
      <AppSharedNotices subject={asApp} uses={uses} />
      <OtherLacks subject={subject} lacks={lacks.filter(Boolean)} />
    </>
  );
}

function OtherLacks({ subject, lacks }: { subject: Subject; lacks: string[] }): ReactNode {
  if (lacks.length === 0) return null;
  const toSettings = lacks.some((lack) => lack.includes("the App's settings")) && (
    <Button asChild size="sm">
      <Link to="/apps/$appId/settings" params={{ appId: subject.app_id }} hash="shared-connects">
        Open its shared connects
      </Link>
    </Button>
  );
  return (
    <Notice tone="warning" title="The App lacks what it needs to run this" action={toSettings}>
      <Lacks lacks={lacks} />
    </Notice>
  );
}

interface HandOverDialogProps {
  name: string;
  /** Whose it is now. */
  from: BelongsTo;
  subject: Subject;
  /** What of it the editors would see. It follows "can then see and change". */
  shows: string;
  /** What else changes, or stays, with each new owner. */
  notes: Record<BelongsTo, string[]>;
  /** False for something that starts no runs, and so can lack nothing. */
  startsRuns?: boolean;
  change: { mutate(): void; isPending: boolean; error: unknown };
  onClose: () => void;
}

export function HandOverDialog(props: HandOverDialogProps): ReactNode {
  const { name, from, subject, shows, notes, startsRuns = true, change, onClose } = props;
  const outlook = useQuery(useTRPC().triggers.asApp.queryOptions(subject, { staleTime: 0, gcTime: 0 }));
  const isToApp = from === "me";
  return (
    <Dialog
      title={isToApp ? `Hand ${name} over to the App?` : `Make ${name} only yours?`}
      onClose={onClose}
      onSubmit={() => change.isPending || !outlook.data || change.mutate()}
      submit={{ label: isToApp ? "Hand over" : "Make it mine", busy: change.isPending, disabled: !outlook.data }}
    >
      <Loaded query={outlook}>
        {({ editors, lacks, own_webhooks }) => (
          <>
            <ul className="flex list-disc flex-col gap-1.5 pl-4">
              {[describeAudience(editors, isToApp, shows), ...notes[isToApp ? "app" : "me"]].map((note) => (
                <li key={note}>{note}</li>
              ))}
            </ul>
            {isToApp && startsRuns && own_webhooks > 0 && <Notice>{describeOwnWebhooks(own_webhooks)}</Notice>}
            {isToApp && startsRuns && lacks.length > 0 && (
              <Notice tone="warning" title="It will not run until this is mended">
                <Lacks lacks={lacks} />
              </Notice>
            )}
          </>
        )}
      </Loaded>
      <ErrorNotice error={change.error} />
    </Dialog>
  );
}

function describeAudience(editors: string[], isToApp: boolean, shows: string): string {
  const list = new Intl.ListFormat("en-GB");
  const later = `${editors.length > 0 ? "anyone" : "Anyone"} who is made an editor later`;
  if (isToApp) return `${list.format([...editors, later])} can then see and change ${shows}.`;
  return editors.length > 0
    ? `${list.format(editors)} will no longer see it.`
    : "Anyone who is made an editor later will not see it.";
}
