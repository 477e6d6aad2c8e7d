import { useMutation } from "@tanstack/react-query";
import { GitCompareArrows, type LucideIcon, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import type { ChatProposal } from "../../../shared/chat/chat.ts";
import { useTRPC } from "../../api/trpc.ts";
import { CallArguments } from "../../runs/gates/call-arguments.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Notice } from "../../ui/notice.tsx";
import type { Tone } from "../../ui/tone.ts";

const STATUSES: Record<ChatProposal["status"], { label: string; tone: Tone }> = {
  pending: { label: "Waiting for you", tone: "warning" },
  approved: { label: "Approved", tone: "success" },
  rejected: { label: "Rejected", tone: "neutral" },
  replaced: { label: "Replaced", tone: "neutral" },
  cancelled: { label: "Cancelled", tone: "neutral" },
  unknown: { label: "Unknown outcome", tone: "danger" },
};

export function ChangeCard({ proposal, onReview }: { proposal: ChatProposal; onReview: () => void }): ReactNode {
  return (
    <Card
      icon={GitCompareArrows}
      title={proposal.to_draft ? "Proposed change to the draft" : "Proposed change"}
      status={proposal.status}
    >
      <p className="wrap-anywhere">{proposal.summary}</p>
      <Button size="sm" className="self-start" onClick={onReview}>
        {proposal.status === "pending" ? "Review" : "View"}
      </Button>
    </Card>
  );
}

interface CallCardProps {
  chatId: string;
  proposal: ChatProposal;
  call: NonNullable<ChatProposal["call"]>;
}

export function CallCard({ chatId, proposal: { id, status, summary }, call }: CallCardProps): ReactNode {
  const decide = useMutation(useTRPC().chats.decide.mutationOptions());
  const answer = (action: "approved" | "rejected"): void => decide.mutate({ id: chatId, proposal: id, action });
  return (
    <Card icon={ShieldCheck} title={summary} status={status}>
      <CallArguments args={call.arguments} />
      {status === "pending" && (
        <div className="flex gap-2">
          <Button variant="primary" disabled={decide.isPending} onClick={() => answer("approved")}>
            Approve and send
          </Button>
          <Button disabled={decide.isPending} onClick={() => answer("rejected")}>
            Decline
          </Button>
        </div>
      )}
      {status === "unknown" && (
        <Notice tone="warning">
          It was sent, but no answer was stored, so it may or may not have happened. Check with the service before you
          ask for it again.
        </Notice>
      )}
    </Card>
  );
}

interface CardProps extends Pick<ChatProposal, "status"> {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
}

function Card({ icon: Icon, title, status, children }: CardProps): ReactNode {
  const { label, tone } = STATUSES[status];
  return (
    <div className="flex flex-col gap-2 rounded-lg border p-3">
      <div className="flex items-center gap-2">
        <Icon size={14} className="text-muted" />
        <p className="wrap-anywhere min-w-0 flex-1 font-semibold">{title}</p>
        <Badge tone={tone}>{label}</Badge>
      </div>
      {children}
    </div>
  );
}
