import { skipToken, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Link, useSearch } from "@tanstack/react-router";
import { clsx } from "clsx";
import { CircleCheck, GitPullRequest } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { toast } from "sonner";
import type { Resolutions } from "../../shared/change/clash.ts";
import { diffDefinitions } from "../../shared/change/diff.ts";
import { summarize } from "../../shared/change/summarize.ts";
import { useApp } from "../api/app.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Moment } from "../ui/moment.tsx";
import { formatCount } from "../ui/quantities.ts";
import { BreakageNotice } from "../versions/breakage-notice.tsx";
import { DiffView } from "../versions/diff-view.tsx";
import { ChangesPane } from "./changes-pane.tsx";
import { MergeButton } from "./merge-button.tsx";
import { PaneHeader } from "./pane.tsx";
import { ProposalPane, ProposalStatusBadge } from "./proposal-pane.tsx";
import { type Comparison, firstToShow, type Proposal, type Shown, useExchange } from "./shown.ts";

const PAGE = 30;

/** What crosses between an App and its upstream, and between it and its forks. */
export function ForksPage(): ReactNode {
  const app = useApp();
  const trpc = useTRPC();
  const address = useSearch({ from: "/workspace/apps/$appId/forks" });
  const isFork = app.forked_from !== null;
  const comparison = useQuery(trpc.forks.compare.queryOptions(isFork ? { id: app.id } : skipToken, { gcTime: 0 }));
  const list = useInfiniteQuery(
    trpc.proposals.list.infiniteQueryOptions(
      { id: app.id, limit: PAGE },
      { getNextPageParam: (page) => page.next_cursor, gcTime: 0 },
    ),
  );
  return (
    <Loaded query={list}>
      {({ pages }) => {
        const proposals = pages.flatMap(({ items }) => items);
        const shown = address.proposal || (isFork && address.show) ? address : firstToShow(isFork, proposals);
        if (!isFork && !shown.proposal) return <NoProposals />;
        const sent = proposals.find((proposal) => proposal.status === "open" && proposal.app.id !== app.id);
        return (
          <div className="flex min-h-0 flex-1 max-md:flex-col">
            <ForksList comparison={comparison.data} proposals={proposals} shown={shown}>
              {list.hasNextPage && (
                <Button className="m-3" busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
                  Show older proposals
                </Button>
              )}
            </ForksList>
            <div className="flex min-h-0 min-w-0 flex-1 flex-col">
              {shown.proposal ? (
                <ProposalPane key={shown.proposal} id={shown.proposal} />
              ) : (
                <Loaded query={comparison}>
                  {(compared) =>
                    shown.show === "changes" ? (
                      <ChangesPane key={JSON.stringify(compared.changes.list)} comparison={compared} sent={sent} />
                    ) : (
                      <UpdatesPane comparison={compared} />
                    )
                  }
                </Loaded>
              )}
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}

interface ForksListProps {
  comparison: Comparison | undefined;
  proposals: readonly Proposal[];
  shown: Shown;
  /** Shown after the last. */
  children: ReactNode;
}

function ForksList({ comparison, proposals, shown, children }: ForksListProps): ReactNode {
  const app = useApp();
  return (
    <nav
      aria-label="Updates and proposals"
      className="flex shrink-0 flex-col overflow-y-auto max-md:max-h-44 max-md:border-b md:w-64 md:border-r"
    >
      <ul>
        {comparison && <Directions comparison={comparison} shown={shown} />}
        {proposals.map((proposal) => (
          <Row
            key={proposal.id}
            to={{ proposal: proposal.id }}
            shown={shown}
            title={proposal.app.id === app.id ? `From ${proposal.author.name}` : "Proposal sent"}
            badge={<ProposalStatusBadge proposal={proposal} />}
            facts={<Moment at={proposal.created_at} />}
          >
            {proposal.summary}
          </Row>
        ))}
      </ul>
      {children}
    </nav>
  );
}

function NoProposals(): ReactNode {
  const app = useApp();
  const publish = app.can.own && !app.published && (
    <Button asChild>
      <Link to="/apps/$appId/settings" params={{ appId: app.id }}>
        Publish it in Settings
      </Link>
    </Button>
  );
  return (
    <EmptyState icon={GitPullRequest} title="No proposals yet" action={publish}>
      Whoever can see this App can fork it and propose their changes back. Its owner and editors then see the difference
      here, and accept or decline.
    </EmptyState>
  );
}

function Directions({ comparison, shown }: { comparison: Comparison; shown: Shown }): ReactNode {
  const { upstream, updates, changes } = comparison;
  const own = useMemo(
    () => diffDefinitions(changes.before, changes.after).filter((_, index) => changes.list[index]?.by_default),
    [changes],
  );
  return (
    <>
      <Row
        to={{ show: "updates" }}
        shown={shown}
        title="From upstream"
        badge={updates > 0 ? <Badge tone="accent">{formatCount(updates, "update")}</Badge> : <Badge>Up to date</Badge>}
      >
        {upstream.name} is at v{upstream.version}
      </Row>
      <Row
        to={{ show: "changes" }}
        shown={shown}
        title="In this fork"
        badge={own.length > 0 && <Badge>{formatCount(own.length, "change")}</Badge>}
      >
        {own.length > 0 ? summarize(own) : "Nothing to propose"}
      </Row>
    </>
  );
}

interface RowProps {
  to: Shown;
  shown: Shown;
  title: string;
  badge: ReactNode;
  facts?: ReactNode;
  children: ReactNode;
}

function Row({ to, shown, title, badge, facts, children }: RowProps): ReactNode {
  const isShown = shown.proposal ? to.proposal === shown.proposal : to.show === shown.show;
  return (
    <li className={clsx("border-b", isShown ? "bg-canvas" : "hover:bg-subtle")}>
      <Link from="/apps/$appId/forks" to="." search={to} className="block px-4 py-3 -outline-offset-2">
        <span className="flex items-center justify-between gap-2">
          <span className="truncate font-semibold">{title}</span> {badge}
        </span>{" "}
        <span className="wrap-anywhere line-clamp-3">{children}</span>{" "}
        {facts && <span className="block text-muted text-sm">{facts}</span>}
      </Link>
    </li>
  );
}

/** What a pull would do to the fork. */
export function UpdatesPane({
  comparison: { upstream, updates, pull, changes },
}: {
  comparison: Comparison;
}): ReactNode {
  const app = useApp();
  const client = useTRPCClient();
  const exchange = useExchange();
  const source = `${upstream.name} v${upstream.version}`;
  const openUpstream = (
    <Button asChild>
      <Link to="/apps/$appId/versions" params={{ appId: upstream.id }}>
        Upstream’s history
      </Link>
    </Button>
  );

  async function merge(resolutions?: Resolutions): Promise<void> {
    const request = client.forks.pull.mutate({ id: app.id, upstream_version: upstream.version, resolutions });
    const { version } = await exchange(request, () => ({ show: "updates" }));
    toast(
      version > app.version ? `Pulled ${source}, and saved v${version}.` : `Pulled ${source}. Nothing had to change.`,
    );
  }

  if (updates === 0) {
    return (
      <EmptyState icon={CircleCheck} tone="success" title="This fork is up to date" action={openUpstream}>
        It has taken in {source}
        {changes.list.length > 0 && `, and differs from it in ${formatCount(changes.list.length, "place")}`}. When that
        App changes, you can pull the update here and keep your own edits.
      </EmptyState>
    );
  }
  return (
    <>
      <PaneHeader
        title={`${formatCount(updates, "update")} from ${upstream.name}`}
        description={
          pull.clashes.length > 0
            ? "Where the two clash, upstream’s side is shown. You choose before anything is saved."
            : "Pulling saves a new version with these changes. This fork’s own edits stay."
        }
        actions={
          <>
            {openUpstream}
            {app.can.edit && (
              <MergeButton
                verb="Pull"
                clashes={pull.clashes}
                mineLabel="This fork"
                theirsLabel={source}
                onMerge={merge}
              />
            )}
          </>
        }
      />
      <BreakageNotice action="Pulling" breaks={pull.breaks} className="mx-4 mt-3 shrink-0" />
      <DiffView before={pull.before} after={pull.after} beforeLabel="This fork" afterLabel="After the pull" />
    </>
  );
}
