import { useMutation } from "@tanstack/react-query";
import { Blocks, Eye, Globe, type LucideIcon, PenLine, UserCheck, Wrench } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import type { ConsentRequest, Grant } from "../../shared/connects/readiness.ts";
import { useActor } from "../api/session.ts";
import { useTRPC } from "../api/trpc.ts";
import { Badge } from "../ui/badge.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Loaded, Loading } from "../ui/loading.tsx";
import { type ConsentSubject, useReadiness, useRefreshConnects } from "./use-connects.ts";

/** Every page of a run has this dialog, and few of them need the code that compares definitions. */
const VersionChanges = lazy(async () => ({
  default: (await import("../versions/version-changes.tsx")).VersionChanges,
}));

/** A group with no `none` is left out when it is empty. */
const GROUPS: { kind: Grant["kind"]; title: string; icon: LucideIcon; none?: string }[] = [
  { kind: "read", title: "Reads", icon: Eye, none: "Nothing" },
  { kind: "write", title: "Writes", icon: PenLine, none: "Nothing" },
  { kind: "host", title: "Other hosts", icon: Globe, none: "None" },
  { kind: "skill", title: "Skills", icon: Wrench },
  { kind: "app", title: "Child Apps", icon: Blocks, none: "None" },
  { kind: "reviewer", title: "Reviewers", icon: UserCheck, none: "Nobody but you" },
];

interface ConsentDialogProps {
  subject: ConsentSubject;
  appName: string;
  owner: { id: string; name: string };
  onClose: () => void;
  /** Given when a run starts as soon as it is allowed. */
  onAllowed?: () => void;
}

export function ConsentDialog({ subject, appName, owner, onClose, onAllowed }: ConsentDialogProps): ReactNode {
  const isOwn = useActor().id === owner.id;
  const refresh = useRefreshConnects();
  const readiness = useReadiness(subject);
  const usesConnects = !readiness.data || readiness.data.needs.length + readiness.data.sign_ins.length > 0;
  const give = useMutation(
    useTRPC().consents.give.mutationOptions({
      meta: { inline: true },
      onSuccess(): void {
        onClose();
        onAllowed?.();
      },
      onSettled: refresh,
    }),
  );
  const consent = readiness.data?.consent;
  return (
    <Dialog
      wide={Boolean(consent?.changed.length)}
      title={`Let ${appName} use your ${usesConnects ? "connects" : "data"}?`}
      description={`${describeOrigin(isOwn ? null : owner.name, consent)} It will act as you, and its editors cannot see your runs unless you share them.`}
      onClose={onClose}
      onSubmit={() => consent && give.mutate({ ...subject, fingerprint: consent.fingerprint })}
      submit={{
        label: onAllowed ? "Allow and run" : "Allow",
        busy: give.isPending,
        disabled: !consent,
        cancelLabel: "Not now",
      }}
    >
      <Loaded query={readiness}>
        {({ consent: request }) =>
          request ? (
            <>
              <Grants request={request} />
              {request.changed
                .filter(({ from, to }) => from < to)
                .map((change) => (
                  <Changes key={`${change.app_id} ${change.to}`} change={change} />
                ))}
            </>
          ) : (
            <p className="text-muted">There is nothing new for you to allow.</p>
          )
        }
      </Loaded>
      <ErrorNotice error={give.error} />
    </Dialog>
  );
}

/** `ownerName` is null for the person's own App. */
function describeOrigin(ownerName: string | null, request: ConsentRequest | null | undefined): string {
  const names = request?.writers.filter((name) => name !== ownerName) ?? [];
  const others = [
    names.length > 0 && `changes by ${new Intl.ListFormat("en").format(names)}`,
    request?.has_imports && "work taken from another App",
  ]
    .filter(Boolean)
    .join(", and ");
  if (ownerName === null) return `It is your App, but it holds ${others || "someone else’s work"}.`;
  return `It belongs to ${ownerName}${others && `, and holds ${others}`}.`;
}

/** A write needs no connect, so “Nothing” would be untrue beside a host or a skill that takes one. */
function describeSending(grants: Grant[]): string | undefined {
  const sendsTo = (kind: Grant["kind"]): boolean => grants.some((grant) => grant.kind === kind && grant.sends);
  const ways = [sendsTo("host") && "to the hosts", sendsTo("skill") && "through the skills"].filter(Boolean);
  return ways.length > 0 ? `Can send what it reads ${ways.join(" and ")} below` : undefined;
}

function Grants({ request: { grants, asked_before } }: { request: ConsentRequest }): ReactNode {
  return (
    <dl className="shrink-0 divide-y rounded-lg border">
      {GROUPS.map(({ kind, title, icon: Icon, none }) => {
        const own = grants.filter((grant) => grant.kind === kind);
        const sending = kind === "write" && describeSending(grants);
        if (own.length === 0 && !none) return null;
        return (
          <div key={kind} className="flex gap-3 px-3 py-2">
            <dt className="flex h-5 w-27 shrink-0 items-center gap-2 font-medium">
              <Icon size={14} className="text-muted" />
              {title}
            </dt>
            <dd className="wrap-anywhere flex min-w-0 flex-col gap-1">
              {own.length === 0 && !sending && <span className="text-muted">{none}</span>}
              {own.map(({ key, label, is_new }) => (
                <span key={key}>
                  {label} {asked_before && is_new && <Badge tone="warning">New</Badge>}
                </span>
              ))}
              {sending && <span>{sending}</span>}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

function Changes({ change }: { change: ConsentRequest["changed"][number] }): ReactNode {
  return (
    <section className="flex flex-col gap-2">
      <h3 className="font-semibold">{`What changed in ${change.name}, v${change.from} → v${change.to}`}</h3>
      <Suspense fallback={<Loading />}>
        <VersionChanges appId={change.app_id} from={change.from} to={change.to} />
      </Suspense>
    </section>
  );
}
