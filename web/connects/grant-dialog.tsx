import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { IntegrationView } from "../../shared/connects/integration.ts";
import type { GrantReview, Purposes } from "../../shared/connects/shared-connect.ts";
import { useTRPC } from "../api/trpc.ts";
import { useAllApps } from "../api/use-all-apps.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Notice } from "../ui/notice.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { Select } from "../ui/select.tsx";
import { describeAudience, PurposeChoices } from "./purposes.tsx";
import { ReachList } from "./reach-list.tsx";
import { useRefreshConnects } from "./use-connects.ts";

const LIST = new Intl.ListFormat("en");

/** What someone came to the dialog for, besides what the App has. */
export interface Wish extends Partial<Purposes> {
  with_draft?: boolean;
}

export function withWish(purposes: Purposes, wish: Wish): Purposes {
  return {
    for_runs: purposes.for_runs || Boolean(wish.for_runs || wish.watches?.length),
    for_alerts: purposes.for_alerts || Boolean(wish.for_alerts),
    watches: [...new Set([...purposes.watches, ...(wish.watches ?? [])])],
  };
}

interface GrantDialogProps {
  provider: { id: string; name: string };
  /** Whichever of the two is left out is chosen in the dialog. */
  sharedId?: string;
  app?: { id: string; name: string };
  wish?: Wish;
  onClose: () => void;
}

/** For admins. */
export function GrantDialog({ provider, sharedId, app, wish = {}, onClose }: GrantDialogProps): ReactNode {
  const { sharedConnects } = useTRPC();
  const refresh = useRefreshConnects();
  const all = useQuery(sharedConnects.list.queryOptions(undefined, { staleTime: 0 }));
  const offered = all.data?.filter((each) => each.provider?.id === provider.id) ?? [];
  const apps = useAllApps(false, { enabled: !app }).data ?? [];
  const [chosen, setChosen] = useState({ id: sharedId, app_id: app?.id });
  const held = offered.find(({ grants }) => grants.some((each) => each.app.id === chosen.app_id));
  const shared = offered.find(({ id }) => id === chosen.id) ?? held ?? (offered.length === 1 ? offered[0] : undefined);
  const subject = { id: shared?.id ?? "", app_id: chosen.app_id ?? "", with_draft: wish.with_draft };
  const enabled = Boolean(shared && chosen.app_id);
  // What is on screen must not change under the admin's hand. The server refuses it once it is out of date.
  const review = useQuery(
    sharedConnects.review.queryOptions(subject, {
      enabled,
      gcTime: 0,
      refetchOnWindowFocus: false,
      refetchOnReconnect: false,
    }),
  );
  const [ticked, setTicked] = useState<Purposes>();
  const purposes = ticked ?? (review.data && withWish(review.data.suggested, wish));
  const grant = useMutation(
    sharedConnects.grant.mutationOptions({
      meta: { inline: true },
      onSuccess(): void {
        toast(`“${shared?.name}” is granted to ${review.data?.app.name}.`);
        onClose();
      },
      onSettled: refresh,
    }),
  );

  function choose(change: Partial<typeof chosen>): void {
    setChosen({ ...chosen, ...change });
    setTicked(undefined);
  }

  return (
    <Dialog
      wide
      title={`Grant ${sharedId && shared ? `“${shared.name}”` : `a shared ${provider.name} connect`} to ${app?.name ?? "an App"}`}
      description="The App gets what is shown here and no more. A version that wants more needs a new grant."
      onClose={onClose}
      onSubmit={() => review.data && grant.mutate({ ...subject, ...purposes, fingerprint: review.data.fingerprint })}
      submit={{
        label: "Grant",
        busy: grant.isPending,
        disabled: !enabled || !(purposes?.for_runs || purposes?.for_alerts),
      }}
    >
      {!app && (
        <Labelled label="App" hint="A private App shows up under the requests, once one of its editors asks.">
          <Select
            value={chosen.app_id}
            options={apps.map(({ id, name, owner }) => ({ value: id, label: joinFacts(name, owner.name) }))}
            onChange={(app_id) => choose({ app_id })}
          />
        </Labelled>
      )}
      {!sharedId && offered.length > 0 && (
        <Labelled label="Shared connect">
          <Select
            value={shared?.id}
            options={offered.map(({ id, name, provider: view }) => ({
              value: id,
              label: joinFacts(name, view?.connect?.account),
            }))}
            onChange={(id) => choose({ id })}
          />
        </Labelled>
      )}
      {all.data && offered.length === 0 && (
        <Notice
          tone="info"
          title={`There is no shared ${provider.name} connect yet`}
          action={
            <Button asChild size="sm" onClick={onClose}>
              <Link to="/settings/$section" params={{ section: "connects" }} hash="shared-connects">
                Open Shared connects
              </Link>
            </Button>
          }
        >
          Add one first, and then grant it.
        </Notice>
      )}
      {enabled && (
        <Loaded query={review}>
          {(shown) =>
            shared?.provider &&
            purposes && <Review review={shown} provider={shared.provider} purposes={purposes} onChange={setTicked} />
          }
        </Loaded>
      )}
      <ErrorNotice error={all.error ?? grant.error} />
    </Dialog>
  );
}

interface ReviewProps {
  review: GrantReview;
  provider: IntegrationView;
  purposes: Purposes;
  onChange: (purposes: Purposes) => void;
}

function Review({ review, provider, purposes, onChange }: ReviewProps): ReactNode {
  const { versions, reach, dropped, audience, lacking, replaces, request } = review;
  const covered = LIST.format(versions.map((version) => (version === null ? "the draft" : `v${version}`)));
  return (
    <>
      {request?.note && (
        <Notice title={`${request.by} writes`}>
          <span className="whitespace-pre-wrap">{request.note}</span>
        </Notice>
      )}
      {purposes.for_runs && (
        <>
          <section className="flex flex-col gap-2">
            <h3 className="font-medium">What it may do, as in {covered}</h3>
            <ReachList grants={reach} marksNew />
            {dropped.length > 0 && <p className="text-muted">It will no longer be allowed: {dropped.join("; ")}.</p>}
          </section>
          <Notice tone={audience.runners === "editors" ? "info" : "warning"} title="Who will see what it reads">
            {describeAudience(audience)} Whoever edits or runs it can pass on what it reads. Opening it to more of the
            team needs a new grant, but adding an editor does not.
          </Notice>
        </>
      )}
      <PurposeChoices provider={provider} value={purposes} onChange={onChange} />
      {replaces && (
        <Notice tone="warning">This takes the place of “{replaces}”, and stops the runs that are using that.</Notice>
      )}
      {(!provider.connect || provider.connect.lapsed) && (
        <Notice tone="warning">This shared connect is not connected. The App cannot use it until it is.</Notice>
      )}
      {purposes.for_runs && lacking.length > 0 && (
        <Notice tone="warning">
          This shared connect lacks {LIST.format(lacking.map((label) => `“${label}”`))}. Change its permissions before
          the App runs.
        </Notice>
      )}
    </>
  );
}
