import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Check, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import type { LiveChat } from "../../shared/chat/chat-updates.ts";
import { useTRPC } from "../api/trpc.ts";
import { FollowingScroll } from "../runs/following-scroll.tsx";
import { Button } from "../ui/button.tsx";
import { formatUsage } from "../ui/quantities.ts";
import { Spinner } from "../ui/spinner.tsx";
import { Composer } from "./composer.tsx";
import { Message } from "./messages/message.tsx";
import { ReplyText } from "./messages/reply-text.tsx";
import { RerunFailed } from "./messages/rerun-links.tsx";
import { OPENINGS, Opening } from "./openings.tsx";

export function Conversation({
  chat,
  onReview,
}: {
  chat: LiveChat;
  onReview: (proposalId: string) => void;
}): ReactNode {
  const trpc = useTRPC();
  const sending = useMutation(trpc.chats.send.mutationOptions());
  const stop = useMutation(trpc.chats.stop.mutationOptions());
  const { id, kind, status, messages, proposals, draft } = chat;
  const send = (text: string): void => sending.mutate({ id, text });
  const isAnswered = status === "idle" && messages.some(({ role }) => role === "assistant");
  const isSettled = isAnswered && proposals.every((proposal) => proposal.status !== "pending");

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      {kind === "build" && <Phases chat={chat} />}
      <FollowingScroll label="Messages" live className="relative flex flex-col">
        {messages.length === 0 ? (
          <Opening kind={kind} />
        ) : (
          <div className="mx-auto flex w-full max-w-180 flex-col gap-3 p-4">
            <div role="log" className="flex flex-col gap-3">
              {messages.map((message) => (
                <Message key={message.id} chat={chat} message={message} onSend={send} onReview={onReview} />
              ))}
            </div>
            {status === "working" && (
              <>
                <ReplyText {...draft} kind={kind} />
                <p role="status" className="flex items-center gap-2 text-muted">
                  <Spinner /> Working…
                </p>
              </>
            )}
            {kind === "debug" && isSettled && chat.execution_id && <RerunFailed runId={chat.execution_id} />}
          </div>
        )}
      </FollowingScroll>
      <Composer
        name={id}
        placeholder={OPENINGS[kind].placeholder}
        isSending={sending.isPending}
        onSend={(text) => sending.mutateAsync({ id, text })}
        onStop={status === "working" ? () => stop.mutate({ id }) : undefined}
      >
        {kind === "plain" && isAnswered && (
          <Button size="sm" icon={Workflow} className="-ml-1 text-ink" onClick={() => send("Save this as an App.")}>
            Save this as an App
          </Button>
        )}
        <span className="truncate">{formatUsage(chat.usage)}</span>
      </Composer>
    </div>
  );
}

const PHASES = ["Understand", "Design", "Validate", "Present"] as const;

function phaseOf({ messages, status, draft, app_id }: LiveChat): (typeof PHASES)[number] {
  if (app_id) return "Present";
  const start = messages.findLastIndex(({ role }) => role === "user");
  if (messages.slice(start).some((message) => message.role === "tool" && message.tool === "save_app"))
    return "Validate";
  // Until the model has written something, it may yet ask its first questions.
  return status === "working" && (start > 0 || draft.text !== "") ? "Design" : "Understand";
}

function Phases({ chat }: { chat: LiveChat }): ReactNode {
  const current = PHASES.indexOf(phaseOf(chat));
  return (
    <ol
      aria-label="Phases"
      className="flex shrink-0 items-center justify-center gap-x-4 border-b bg-subtle px-2 py-2 text-sm"
    >
      {PHASES.map((phase, index) => (
        <li
          key={phase}
          aria-current={index === current ? "step" : undefined}
          className={clsx("flex items-center gap-1.5", index === current ? "font-semibold" : "text-muted")}
        >
          <span
            aria-hidden
            className={clsx(
              "flex size-4.5 items-center justify-center rounded-full font-semibold text-2xs",
              index < current && "bg-success-soft text-success",
              index === current && "bg-ink text-on-ink",
              index > current && "border border-line-strong",
            )}
          >
            {index < current ? <Check size={11} /> : index + 1}
          </span>
          {phase}
        </li>
      ))}
    </ol>
  );
}
