import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { clsx } from "clsx";
import {
  Check,
  CircleAlert,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  type LucideIcon,
  TriangleAlert,
} from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Moment } from "../../ui/moment.tsx";
import { Section } from "../../ui/section.tsx";
import { TONE_CLASSES, type Tone } from "../../ui/tone.ts";
import { countUnread, type InboxNotice } from "./use-notices.ts";

const LOOKS: Record<InboxNotice["kind"], { icon: LucideIcon; tone: Tone }> = {
  failure: { icon: CircleAlert, tone: "danger" },
  left_out: { icon: TriangleAlert, tone: "warning" },
  proposal: { icon: GitPullRequest, tone: "accent" },
  accepted: { icon: GitMerge, tone: "success" },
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
  const { kind, title, run_title, body, path, times, raised_at, read_at } = notice;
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
          </span>
        </span>
      </a>
      {!read_at && <IconButton icon={Check} label="Mark as read" className="m-3" onClick={onRead} />}
    </li>
  );
}
