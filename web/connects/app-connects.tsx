import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ALERTS_PROVIDER, type AppConnect } from "../../shared/connects/shared-connect.ts";
import { useApp } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded } from "../ui/loading.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { Section } from "../ui/section.tsx";
import { AskButton } from "./ask-button.tsx";
import { describePurposes } from "./purposes.tsx";
import { ReachList } from "./reach-list.tsx";
import { useRefreshConnects } from "./use-connects.ts";
import { useShownByHash } from "./use-shown-by-hash.ts";

/** For the App's editors. */
export function AppConnects(): ReactNode {
  const entries = useQuery(useTRPC().sharedConnects.ofApp.queryOptions({ app_id: useApp().id }, { staleTime: 0 }));
  const [showsAll, setShowsAll] = useState(false);
  const matters = ({ is_used, grant, request }: AppConnect): boolean => is_used || grant !== null || request !== null;
  const hasOthers = entries.data?.some((entry) => !matters(entry));
  return (
    <div ref={useShownByHash("shared-connects", entries.isSuccess)} className="scroll-mt-6">
      <Section
        title="Shared connects"
        description="An admin can grant this App an account of the team’s, such as the support mailbox. Every run then uses it in place of the runner’s own."
        action={
          hasOthers && (
            <Button size="sm" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
              {showsAll ? "Fewer services" : "Other services"}
            </Button>
          )
        }
      >
        <Loaded query={entries}>
          {(list) =>
            showsAll || list.some(matters) ? (
              <ul className="divide-y rounded-xl border">
                {list.map((entry) => (showsAll || matters(entry)) && <Row key={entry.provider.id} entry={entry} />)}
              </ul>
            ) : (
              <p className="rounded-xl border px-4 py-3 text-muted">
                No stage uses a connect. For a trigger or for alerts, choose among the other services.
              </p>
            )
          }
        </Loaded>
      </Section>
    </div>
  );
}

function Row({ entry }: { entry: AppConnect }): ReactNode {
  const { provider, grant, request } = entry;
  const key = { app_id: useApp().id, provider: provider.id };
  const { sharedConnects } = useTRPC();
  const refresh = useRefreshConnects();
  const [isGivingUp, setGivingUp] = useState(false);
  const withdraw = useMutation(sharedConnects.withdraw.mutationOptions({ onSettled: refresh }));
  const giveUp = useMutation(
    sharedConnects.giveUp.mutationOptions({ onSuccess: () => setGivingUp(false), onSettled: refresh }),
  );
  const held = grant?.revoked ? null : grant;
  const wanted = [...(held?.wants_more ?? []), ...(held?.draft_wants_more ?? [])];
  return (
    <li aria-label={provider.name} className="flex flex-col gap-2.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-2">
        <div className="wrap-anywhere min-w-0 flex-1 basis-56">
          <div className="flex items-center gap-2 font-medium">
            {joinFacts(provider.name, grant?.name)} <Standing entry={entry} />
          </div>
          <div className="text-muted">{describe(entry)}</div>
        </div>
        {!request && <AskButton providerId={provider.id} isRenewal={held !== null} />}
        {grant && (
          <Button size="sm" onClick={() => setGivingUp(true)}>
            {grant.revoked ? "Use each runner’s own" : "Give it up"}
          </Button>
        )}
      </div>
      {wanted.length > 0 && (
        <Notice
          tone="warning"
          title={`${held?.wants_more.length ? "The saved App" : "The draft"} wants more than was granted`}
        >
          <ul className="list-disc pl-4">
            {wanted.map((words) => (
              <li key={words}>{words}</li>
            ))}
          </ul>
        </Notice>
      )}
      {request && (
        <Notice
          tone="info"
          action={
            <>
              <AskButton providerId={provider.id} isRenewal={held !== null} />
              <Button size="sm" busy={withdraw.isPending} onClick={() => withdraw.mutate(key)}>
                Withdraw
              </Button>
            </>
          }
        >
          {request.by} asked the admins {describeMoment(request.requested_at)}.
        </Notice>
      )}
      {held?.for_runs && (
        <details>
          <summary className="cursor-default text-muted">What is granted</summary>
          <div className="mt-2">
            <ReachList grants={held.reach} />
          </div>
        </details>
      )}
      {isGivingUp && grant && (
        <Dialog
          title={grant.revoked ? `Use each runner’s own ${provider.name} account?` : `Give “${grant.name}” up?`}
          description={joinSentences(
            grant.for_runs &&
              `Runs by hand and personal schedules will act as their runner at ${provider.name}. What belongs to the App and needs ${provider.name} cannot run.`,
            grant.for_alerts && "Alerts will no longer reach Slack.",
            "Only an admin can grant it again.",
          )}
          onClose={() => setGivingUp(false)}
          onSubmit={() => giveUp.mutate(key)}
          submit={{ label: grant.revoked ? "Use their own" : "Give it up", variant: "danger", busy: giveUp.isPending }}
        />
      )}
    </li>
  );
}

function joinSentences(...sentences: (string | false)[]): string {
  return sentences.filter(Boolean).join(" ");
}

function Standing({ entry: { provider, grant } }: { entry: AppConnect }): ReactNode {
  if (!grant) return null;
  if (grant.revoked) return <Badge tone="danger">Revoked</Badge>;
  if (!provider.connect || provider.connect.lapsed) return <Badge tone="warning">Not connected</Badge>;
  return grant.wants_more.length > 0 ? (
    <Badge tone="warning">Needs a new grant</Badge>
  ) : (
    <Badge tone="success">Granted</Badge>
  );
}

function describe({ provider, grant, is_used }: AppConnect): string {
  if (grant?.revoked) return "Runs that need it are refused until there is a new grant, or you choose otherwise.";
  if (grant)
    return joinFacts(
      provider.connect?.account,
      describePurposes(grant),
      `granted by ${grant.granted_by} ${describeMoment(grant.granted_at)}`,
    );
  if (is_used) return "Each runner uses their own account.";
  return `No stage uses it. The App’s own triggers${provider.id === ALERTS_PROVIDER ? " and its alerts" : ""} could.`;
}
