import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { Resolutions } from "../../shared/change/clash.ts";
import { useApp } from "../api/app.ts";
import { type Outputs, useTRPC, useTRPCClient } from "../api/trpc.ts";
import { CheckBadge } from "../examples/check-badge.tsx";
import { useCheckSummaries } from "../examples/use-check-summaries.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Loaded } from "../ui/loading.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { joinFacts } from "../ui/quantities.ts";
import type { Tone } from "../ui/tone.ts";
import { BreakageNotice } from "../versions/breakage-notice.tsx";
import { DiffView } from "../versions/diff-view.tsx";
import { MergeButton } from "./merge-button.tsx";
import { NoteDialog, PaneHeader } from "./pane.tsx";
import { type Proposal, type Shown, useExchange } from "./shown.ts";

export function ProposalPane({ id }: { id: string }): ReactNode {
  const review = useQuery(useTRPC().proposals.get.queryOptions({ id }, { gcTime: 0 }));
  return (
    <Loaded query={review}>
      {(proposal) => (
        <>
          <PaneHeader
            title={
              <>
                Proposal to {proposal.app.name} <ProposalStatusBadge proposal={proposal} />
              </>
            }
            description={describe(proposal)}
            actions={proposal.status === "open" && <ProposalActions proposal={proposal} />}
          >
            <Note by={proposal.author.name} note={proposal.note} />
            {proposal.closed && <Note by={proposal.closed.by} note={proposal.closed.note} />}
            {proposal.in_part && <PartTaken {...proposal.in_part} />}
            <ProposalChecks
              id={id}
              upstreamId={proposal.app.id}
              onto={proposal.onto_version}
              hasExamples={proposal.after.examples.length > 0}
            />
          </PaneHeader>
          <BreakageNotice action="Accepting" breaks={proposal.breaks} className="mx-4 mt-3 shrink-0" />
          <DiffView
            before={proposal.before}
            after={proposal.after}
            beforeLabel={proposal.onto_version === null ? "Before" : `v${proposal.onto_version}`}
            afterLabel="With the proposal"
          />
        </>
      )}
    </Loaded>
  );
}

const LOOKS: Record<Proposal["status"], { label: string; tone: Tone }> = {
  open: { label: "Open", tone: "accent" },
  accepted: { label: "Accepted", tone: "success" },
  declined: { label: "Declined", tone: "danger" },
  withdrawn: { label: "Withdrawn", tone: "neutral" },
  replaced: { label: "Replaced", tone: "neutral" },
};

export function ProposalStatusBadge({ proposal: { status, in_part } }: { proposal: Proposal }): ReactNode {
  if (in_part) return <Badge tone="warning">{in_part.taken.length > 0 ? "Partly taken" : "Not taken"}</Badge>;
  return <Badge tone={LOOKS[status].tone}>{LOOKS[status].label}</Badge>;
}

function describe({ author, created_at, status, closed, merged_version, in_part }: Proposal): string {
  return joinFacts(
    `Sent by ${author.name} ${describeMoment(created_at)}`,
    closed && `${in_part ? "settled" : status} by ${closed.by} ${describeMoment(closed.at)}`,
    merged_version !== null && `in v${merged_version}`,
  );
}

function PartTaken({ taken, not_taken }: NonNullable<Proposal["in_part"]>): ReactNode {
  return (
    <Notice tone="warning">
      <p>
        <span className="font-semibold">Not taken:</span> {not_taken.join("; ")}. The fork keeps{" "}
        {not_taken.length === 1 ? "this change" : "these changes"}.
      </p>
      {taken.length > 0 && (
        <p>
          <span className="font-semibold">Taken:</span> {taken.join("; ")}.
        </p>
      )}
    </Notice>
  );
}

function Note({ by, note }: { by: string; note: string }): ReactNode {
  if (!note) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <blockquote tabIndex={0} className="wrap-anywhere max-h-24 overflow-y-auto whitespace-pre-wrap border-l-2 pl-3">
      <span className="font-medium">{by}:</span> {note}
    </blockquote>
  );
}

/** What the viewer may do with an open proposal. */
function ProposalActions({ proposal }: { proposal: Outputs["proposals"]["get"] }): ReactNode {
  const { id, app, author, can, clashes, onto_version } = proposal;
  const { proposals } = useTRPCClient();
  const exchange = useExchange();
  const [isDeclining, setDeclining] = useState(false);
  const stay = (): Shown => ({ proposal: id });
  const withdraw = useMutation({ mutationFn: () => exchange(proposals.withdraw.mutate({ id }), stay) });

  async function accept(resolutions?: Resolutions): Promise<void> {
    const request = proposals.accept.mutate({ id, onto_version: onto_version ?? undefined, resolutions });
    const { merged_version, in_part } = await exchange(request, stay);
    if (merged_version === null) toast(`Nothing of it was taken, so it is declined. ${app.name} has not changed.`);
    else toast(`${in_part ? "Settled" : "Accepted"}. ${app.name} is at v${merged_version}.`);
  }

  return (
    <>
      {can.withdraw && (
        <Button busy={withdraw.isPending} onClick={() => withdraw.mutate()}>
          Withdraw
        </Button>
      )}
      {can.decide && (
        <>
          <Button onClick={() => setDeclining(true)}>Decline</Button>
          <MergeButton
            verb="Accept"
            clashes={clashes}
            mineLabel={`${app.name} v${onto_version}`}
            theirsLabel={author.name}
            onMerge={accept}
          />
        </>
      )}
      {isDeclining && (
        <NoteDialog
          title="Decline this proposal"
          description={`${author.name} keeps the changes in their fork, sees your note and can propose again.`}
          action="Decline"
          onSend={(note) => exchange(proposals.decline.mutate({ id, note }), stay)}
          onClose={() => setDeclining(false)}
        />
      )}
    </>
  );
}

interface ProposalChecksProps {
  id: string;
  upstreamId: string;
  /** The version that it would be merged into, if it is open. */
  onto: number | null;
  hasExamples: boolean;
}

function ProposalChecks({ id, upstreamId, onto, hasExamples }: ProposalChecksProps): ReactNode {
  const app = useApp();
  const proposed = useQuery(useTRPC().checks.ofProposal.queryOptions({ id }, { gcTime: 0 })).data?.summary;
  const summaryOf = useCheckSummaries(upstreamId, 1, onto !== null);
  const current = onto === null ? undefined : summaryOf(onto);
  if (proposed === undefined || (!proposed && !hasExamples)) return null;
  return (
    <p className="flex flex-wrap items-center gap-2 text-muted">
      Checks in the fork: {proposed ? <CheckBadge summary={proposed} /> : <Badge>Not run</Badge>}
      {!proposed && app.id !== upstreamId && (
        <Link to="/apps/$appId/checks" params={{ appId: app.id }} search={{ to: app.version }} className="link">
          Open Checks
        </Link>
      )}
      {current && (
        <>
          <span className="ml-2">In v{onto}:</span> <CheckBadge summary={current} />
        </>
      )}
    </p>
  );
}
