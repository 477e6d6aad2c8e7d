import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { clsx } from "clsx";
import { X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Resolutions } from "../../shared/change/clash.ts";
import type { Chat, ChatProposal } from "../../shared/chat/chat.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { MergeButton } from "../forks/merge-button.tsx";
import { Button } from "../ui/button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Loaded } from "../ui/loading.tsx";
import { BreakageNotice } from "../versions/breakage-notice.tsx";
import type { SideWords } from "../versions/clash-card.tsx";
import { DiffView } from "../versions/diff-view.tsx";

/** “Mine” would mislead here: the proposal is the reader's own, and the saved side may be a colleague's. */
const WORDS: SideWords = {
  mine: { one: "Keep what is saved", all: "Keep all that is saved" },
  theirs: { one: "Take the proposal", all: "Take all that is proposed" },
};

const DRAFT_WORDS: SideWords = { ...WORDS, mine: { one: "Keep the draft’s", all: "Keep all of the draft’s" } };

interface ChangeReviewProps {
  chatId: string;
  proposal: ChatProposal;
  /** The App’s current version, where the page follows it. */
  version?: number;
  onClose: () => void;
  className?: string;
}

export function ChangeReview({ chatId, proposal, version = 0, onClose, className }: ChangeReviewProps): ReactNode {
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const which = { id: chatId, proposal: proposal.id };
  const review = useQuery(trpc.chats.review.queryOptions(which, { gcTime: 0 }));
  const reject = useMutation(trpc.chats.decide.mutationOptions());
  const { refetch } = review;
  const { onto_version, onto_draft } = review.data ?? {};
  const target = proposal.to_draft ? "Draft" : `v${onto_version}`;
  const promise = proposal.to_draft
    ? "Approving changes the draft. No version is saved."
    : "Nothing is saved until you approve.";

  useEffect(() => {
    if (onto_version !== undefined && version > onto_version) void refetch();
  }, [version, onto_version, refetch]);

  async function approve(resolutions?: Resolutions): Promise<void> {
    try {
      await client.chats.decide.mutate({ ...which, action: "approved", resolutions, onto_version, onto_draft });
    } catch (error) {
      await refetch();
      throw error;
    }
    await Promise.all([trpc.apps, trpc.versions].map((area) => queryClient.invalidateQueries(area.pathFilter())));
  }

  return (
    <section aria-label="Proposed change" className={clsx("flex min-h-0 min-w-0 flex-col bg-surface", className)}>
      <div className="flex min-h-11 shrink-0 items-center gap-2 border-b bg-subtle py-1.5 pr-2 pl-4">
        <p className="min-w-0 flex-1 truncate text-muted">
          {proposal.status === "pending" ? promise : `This proposal was ${proposal.status}.`}
        </p>
        {proposal.status === "pending" && review.data && (
          <>
            <Button busy={reject.isPending} onClick={() => reject.mutate({ ...which, action: "rejected" })}>
              Reject
            </Button>
            <MergeButton
              verb="Approve"
              clashes={review.data.clashes}
              words={proposal.to_draft ? DRAFT_WORDS : WORDS}
              mineLabel={proposal.to_draft ? "As it is now" : target}
              theirsLabel="From this chat"
              onMerge={approve}
            />
          </>
        )}
        <IconButton icon={X} label="Hide the change" onClick={onClose} />
      </div>
      <BreakageNotice action="Approving" breaks={review.data?.breaks ?? []} className="mx-4 mt-3 shrink-0" />
      <Loaded query={review}>
        {({ before, after }) => <DiffView before={before} after={after} beforeLabel={target} afterLabel="Proposal" />}
      </Loaded>
    </section>
  );
}

interface Review {
  shown: ChatProposal | undefined;
  open: (proposalId: string) => void;
  close: () => void;
}

/** Which change is in the diff view. A new proposal opens by itself, and closes once it is settled. */
export function useReview({ proposals }: Chat): Review {
  const open = proposals.find(({ kind, status }) => kind === "change" && status === "pending")?.id;
  // A choice lasts only while the same proposal is open.
  const [choice, setChoice] = useState<{ id?: string; whileOpen?: string } | null>(null);
  const id = choice && choice.whileOpen === open ? choice.id : open;
  if (choice && choice.whileOpen !== open) setChoice(null);
  return {
    shown: proposals.find((proposal) => proposal.id === id),
    open: (chosen) => setChoice({ id: chosen, whileOpen: open }),
    close: () => setChoice({ whileOpen: open }),
  };
}
