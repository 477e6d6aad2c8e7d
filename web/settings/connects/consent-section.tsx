import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import type { Consent } from "../../../shared/connects/readiness.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { ConsentDialog } from "../../connects/consent-dialog.tsx";
import { useReadiness, useRefreshConnects } from "../../connects/use-connects.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";

export function ConsentSection(): ReactNode {
  const consents = useQuery(useTRPC().consents.list.queryOptions(undefined, { staleTime: 0 }));
  return (
    <Section
      title="Apps that you have allowed"
      description="An App that holds someone else’s work asks before it uses your connects, and again when it wants more."
    >
      <Loaded query={consents}>
        {(list) =>
          list.length === 0 ? (
            <p className="rounded-lg border px-3.5 py-3 text-muted">None has asked yet.</p>
          ) : (
            <ul className="divide-y rounded-lg border">
              {list.map((consent) => (
                <ConsentRow key={consent.app_id} consent={consent} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}

function ConsentRow({ consent }: { consent: Consent }): ReactNode {
  const { app_id, app_name, owner_id, owner_name, accepted_at, accepted_version, current_version, unfinished_runs } =
    consent;
  const isOwn = useActor().id === owner_id;
  const [confirming, setConfirming] = useState(false);
  const [reviewing, setReviewing] = useState(false);
  const news = useReadiness({ app_id }).data?.consent;
  const withdraw = useMutation(useTRPC().consents.withdraw.mutationOptions({ onSettled: useRefreshConnects() }));
  return (
    <li aria-label={app_name} className="flex flex-wrap items-center gap-3 px-3.5 py-2.5">
      <div className="min-w-40 flex-1">
        <Link to="/apps/$appId/run" params={{ appId: app_id }} className="wrap-anywhere font-medium hover:underline">
          {app_name}
        </Link>
        <p className="text-muted text-sm">
          {joinFacts(
            isOwn ? "Yours, with someone else’s work in it" : `By ${owner_name}`,
            `${accepted_version === null ? "draft" : `v${accepted_version}`} allowed ${describeMoment(accepted_at)}`,
            accepted_version !== current_version && `now at v${current_version}`,
          )}
        </p>
      </div>
      {news && (
        <Button size="sm" onClick={() => setReviewing(true)}>
          See what changed
        </Button>
      )}
      <Button
        size="sm"
        variant="danger"
        busy={withdraw.isPending}
        onClick={() => (unfinished_runs > 0 ? setConfirming(true) : withdraw.mutate({ app_id }))}
      >
        Withdraw
      </Button>
      {confirming && (
        <Dialog
          title={`Stop ${app_name} from using your connects?`}
          description={`You have ${formatCount(unfinished_runs, "run")} of it under way, which this cancels. What was already sent stays sent.`}
          onClose={() => setConfirming(false)}
          onSubmit={() => withdraw.mutate({ app_id })}
          actions={
            <>
              <Button onClick={() => setConfirming(false)}>Keep allowing it</Button>
              <Button type="submit" variant="danger" busy={withdraw.isPending}>
                Withdraw and cancel
              </Button>
            </>
          }
        />
      )}
      {reviewing && (
        <ConsentDialog
          subject={{ app_id }}
          appName={app_name}
          owner={{ id: owner_id, name: owner_name }}
          onClose={() => setReviewing(false)}
        />
      )}
    </li>
  );
}
