import { skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link, Outlet, useNavigate, useParams } from "@tanstack/react-router";
import { clsx } from "clsx";
import {
  BellRing,
  Check,
  CircleAlert,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  Inbox,
  type LucideIcon,
  Plug,
  TriangleAlert,
  UserMinus,
} from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { withPicturesNamed } from "../../../shared/embedded-image.ts";
import type { Gate } from "../../../shared/run/run.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment, Moment } from "../../ui/moment.tsx";
import { PageHeader } from "../../ui/page-header.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { TONE_CLASSES, type Tone } from "../../ui/tone.ts";
import { RunFiles } from "../run-label.tsx";
import { useGateSubject } from "./use-gate-subject.ts";
import {
  countAnswersNeeded,
  countUnread,
  type InboxNotice,
  type PendingGate,
  useNotices,
  usePendingGates,
} from "./use-inbox.ts";

const KINDS: Record<Gate["kind"], { label: string; tone: Tone }> = {
  review: { label: "Review", tone: "warning" },
  question: { label: "Question", tone: "accent" },
  approval: { label: "Approval", tone: "warning" },
  unknown_outcome: { label: "Unknown outcome", tone: "danger" },
};

export function InboxPage(): ReactNode {
  const isOpen = useParams({ strict: false }).gateId !== undefined;
  const pending = usePendingGates();
  const notices = useNotices();
  return (
    <>
      <PageHeader title="Inbox" />
      <Loaded query={pending}>
        {(gates) => (
          <div className={clsx("flex min-h-0 flex-1", !isOpen && "max-lg:flex-col max-lg:overflow-y-auto")}>
            {gates.length > 0 && (
              <ul
                aria-label="Waiting for you"
                className={clsx(
                  "shrink-0 overflow-y-auto max-lg:w-full lg:w-80 lg:border-r",
                  isOpen && "max-lg:hidden",
                )}
              >
                {gates.map((gate) => (
                  <InboxEntry key={gate.id} gate={gate} />
                ))}
                {pending.hasNextPage && (
                  <li className="p-3">
                    <Button
                      className="w-full"
                      busy={pending.isFetchingNextPage}
                      onClick={() => pending.fetchNextPage()}
                    >
                      Show newer ones
                    </Button>
                  </li>
                )}
              </ul>
            )}
            <div className={clsx("flex min-w-0 flex-1 flex-col", !isOpen && "lg:overflow-y-auto")}>
              {isOpen ? (
                <Outlet />
              ) : (
                <Loaded query={notices}>
                  {(list) =>
                    list.length > 0 ? (
                      <NoticeList notices={list} />
                    ) : (
                      <NothingOpen waiting={countAnswersNeeded(gates)} />
                    )
                  }
                </Loaded>
              )}
            </div>
          </div>
        )}
      </Loaded>
    </>
  );
}

function InboxEntry({ gate }: { gate: PendingGate }): ReactNode {
  const kind = KINDS[gate.kind];
  const { label, origin } = useGateSubject(gate, gate.run);
  const { list } = gate;
  const { runId, gateId } = useParams({ strict: false });
  const open = useQuery(
    useTRPC().gates.get.queryOptions(list && runId && gateId ? { id: runId, gate: gateId } : skipToken),
  ).data?.gate;
  const holdsOpen = open?.execution_id === gate.execution_id && open.stage_id === gate.stage_id;
  return (
    <li className="border-b">
      <Link
        to="/inbox/$runId/$gateId"
        params={{ runId: gate.execution_id, gateId: gate.id }}
        aria-current={holdsOpen ? "page" : undefined}
        className="flex flex-col gap-0.5 px-4 py-3 -outline-offset-2 hover:bg-subtle aria-[current=page]:bg-canvas"
      >
        <span className="flex items-center justify-between gap-2">
          <span className="flex-1 truncate font-semibold">{gate.app_name}</span>
          {gate.run.app_archived && <Badge>Archived</Badge>}
          {gate.is_test && <Badge>Test</Badge>}
          <Badge tone={kind.tone}>{list ? formatCount(list.count, "review") : kind.label}</Badge>
        </span>
        <bdi className="truncate text-left font-medium">
          {list ? joinFacts(list.stage_name, gate.run.title) : label.title}
        </bdi>
        {!list && <RunFiles run={label} />}
        <span className="wrap-anywhere line-clamp-2 text-muted">{withPicturesNamed(gate.message)}</span>
        <span className="text-muted text-sm">
          {joinFacts(
            origin,
            !list && gate.round !== undefined && `round ${gate.round}`,
            `asked ${describeMoment(gate.created_at)}`,
            gate.expires_at && `expires ${describeMoment(gate.expires_at)}`,
          )}
        </span>
      </Link>
    </li>
  );
}

function NothingOpen({ waiting }: { waiting: number }): ReactNode {
  return waiting > 0 ? (
    <EmptyState icon={Inbox} tone="warning" title={`${formatCount(waiting, "answer is", "answers are")} needed`}>
      Choose one from the list.
    </EmptyState>
  ) : (
    <EmptyState icon={Inbox} title="Nothing is waiting for you">
      Reviews, questions, failures and proposals appear here.
    </EmptyState>
  );
}

const LOOKS: Record<InboxNotice["kind"], { icon: LucideIcon; tone: Tone }> = {
  failure: { icon: CircleAlert, tone: "danger" },
  left_out: { icon: TriangleAlert, tone: "warning" },
  unmet: { icon: TriangleAlert, tone: "warning" },
  review: { icon: BellRing, tone: "warning" },
  warning: { icon: TriangleAlert, tone: "warning" },
  proposal: { icon: GitPullRequest, tone: "accent" },
  accepted: { icon: GitMerge, tone: "success" },
  handover: { icon: UserMinus, tone: "accent" },
  grant: { icon: Plug, tone: "accent" },
  declined: { icon: GitPullRequestClosed, tone: "warning" },
};

export function NoticeList({ notices }: { notices: InboxNotice[] }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const read = useMutation(
    trpc.notices.markRead.mutationOptions({
      onSuccess: (list) => void queryClient.setQueryData(trpc.notices.list.queryKey(), list),
    }),
  );
  const readAll = countUnread(notices) > 0 && (
    <Button icon={Check} onClick={() => read.mutate({})}>
      Mark all as read
    </Button>
  );
  return (
    <div className="mx-auto w-full max-w-190 px-4 py-7">
      <Section title="Notices" action={readAll}>
        <ul className="divide-y overflow-hidden rounded-xl border">
          {notices.map((notice) => (
            <Entry key={notice.id} notice={notice} onRead={() => read.mutate({ id: notice.id })} />
          ))}
        </ul>
      </Section>
    </div>
  );
}

function Entry({ notice, onRead }: { notice: InboxNotice; onRead: () => void }): ReactNode {
  const { kind, title, run_title, body, path, times, raised_at, read_at, resolved_at } = notice;
  const { icon: Icon, tone } = LOOKS[kind];
  const navigate = useNavigate();

  function open(event: MouseEvent): void {
    if (!read_at) onRead();
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    void navigate({ href: path });
  }

  return (
    <li className="flex items-start hover:bg-subtle">
      <a href={path} onClick={open} className="flex min-w-0 flex-1 gap-3 px-4 py-3 -outline-offset-2">
        <span
          className={clsx(
            "flex size-7 shrink-0 items-center justify-center rounded-md",
            TONE_CLASSES[read_at ? "neutral" : tone],
          )}
        >
          <Icon size={15} />
        </span>
        <span className="wrap-anywhere flex min-w-0 flex-col gap-0.5">
          <span className={read_at ? "text-muted" : "font-semibold"}>{title}</span>
          {run_title && <bdi className={clsx("font-medium", read_at && "text-muted")}>{run_title}</bdi>}
          <span className={clsx("line-clamp-3 whitespace-pre-line", read_at && "text-muted")}>{body}</span>
          <span className="text-muted text-sm">
            <Moment at={raised_at} />
            {times > 1 && ` · ${times} times`}
            {resolved_at && (
              <Badge tone="success" icon={Check} className="ml-2 align-middle">
                Worked again {describeMoment(resolved_at)}
              </Badge>
            )}
          </span>
        </span>
      </a>
      {!read_at && <IconButton icon={Check} label="Mark as read" className="m-3" onClick={onRead} />}
    </li>
  );
}
