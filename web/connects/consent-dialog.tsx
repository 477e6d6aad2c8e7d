import { useMutation } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense } from "react";
import type { ConsentRequest } from "../../shared/connects/readiness.ts";
import { useActor } from "../api/session.ts";
import { useTRPC } from "../api/trpc.ts";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Loaded, Loading } from "../ui/loading.tsx";
import { ReachList } from "./reach-list.tsx";
import { type ConsentSubject, useReadiness, useRefreshConnects } from "./use-connects.ts";

/** Every page of a run has this dialog, and few of them need the code that compares definitions. */
const VersionChanges = lazy(async () => ({
  default: (await import("../versions/version-changes.tsx")).VersionChanges,
}));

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
              <ReachList grants={request.grants} marksNew={request.asked_before} runner="you" />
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
