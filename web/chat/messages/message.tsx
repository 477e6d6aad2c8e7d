import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { type Chat, type ChatMessage, undoneEdits } from "../../../shared/chat/chat.ts";
import type { RunErrorCode } from "../../../shared/run/run-error.ts";
import { useActor } from "../../api/session.ts";
import { ArtifactView } from "../../artifacts/artifact-view.tsx";
import { Button } from "../../ui/button.tsx";
import { Notice } from "../../ui/notice.tsx";
import { SettingsLink } from "../model-notice.tsx";
import { BuiltApp } from "./built-app.tsx";
import { FileCard } from "./file-card.tsx";
import { CallCard, ChangeCard } from "./proposal-cards.tsx";
import { Questions } from "./questions.tsx";
import { ReplyText } from "./reply-text.tsx";
import { RerunWithRevision } from "./rerun-links.tsx";
import { ToolRow } from "./tool-row.tsx";

const REMEDIES: Partial<Record<RunErrorCode, { section: string; label: string }>> = {
  model_not_configured: { section: "models", label: "Open Models" },
  model_error: { section: "models", label: "Check the model" },
  budget_exceeded: { section: "budgets", label: "Open Budgets" },
};

interface MessageProps {
  chat: Chat;
  message: ChatMessage;
  onSend: (text: string) => void;
  onReview: (proposalId: string) => void;
}

export function Message({ chat, message, onSend, onReview }: MessageProps): ReactNode {
  const isAdmin = useActor().role === "admin";
  const isLast = message === chat.messages.at(-1) && chat.status === "idle";
  switch (message.role) {
    case "user":
      return (
        <p className="wrap-anywhere max-w-[88%] self-end whitespace-pre-wrap rounded-xl bg-fill px-3 py-2">
          <span className="sr-only">You: </span>
          {message.text}
        </p>
      );
    case "assistant":
      return message.questions && isUnanswered(chat, message) ? (
        <Questions questions={message.questions} onSend={onSend} />
      ) : (
        <ReplyText {...message} kind={chat.kind} />
      );
    case "tool":
      return <ToolRow message={message} isUndone={undoneEdits(chat.messages).has(message.seq)} />;
    case "file":
      return <FileCard chatId={chat.id} file={message.file} />;
    case "app":
      return <BuiltApp id={message.app_id} />;
    case "proposal": {
      const proposal = chat.proposals.find(({ id }) => id === message.proposal_id);
      if (!proposal) return null;
      return proposal.call ? (
        <CallCard chatId={chat.id} proposal={proposal} call={proposal.call} />
      ) : (
        <ChangeCard proposal={proposal} onReview={() => onReview(proposal.id)} />
      );
    }
    case "revision":
      return (
        <div className="flex flex-col items-start gap-2">
          <ArtifactView
            title={message.text}
            artifact={message.artifact}
            className="max-h-80 w-full overflow-hidden rounded-lg border"
          />
          {chat.app_id && chat.execution_id && (
            <RerunWithRevision appId={chat.app_id} runId={chat.execution_id} revision={message.artifact} />
          )}
        </div>
      );
    case "notice": {
      if (message.level === "info") return <p className="text-center text-muted text-sm">{message.text}</p>;
      const remedy = isAdmin && message.code && REMEDIES[message.code];
      const request = chat.messages.findLast(({ role }) => role === "user")?.text;
      const retry = message.level === "error" && isLast && request && (
        <Button size="sm" icon={RotateCw} onClick={() => onSend(request)}>
          Try again
        </Button>
      );
      const action = (retry || remedy) && (
        <>
          {retry}
          {remedy && <SettingsLink {...remedy} />}
        </>
      );
      return (
        <Notice tone={message.level === "error" ? "danger" : "warning"} className="whitespace-pre-wrap" action={action}>
          {message.text}
        </Notice>
      );
    }
  }
}

/** A notice may follow the questions, about the edits that came with them. */
function isUnanswered({ status, messages }: Chat, asking: ChatMessage): boolean {
  return status === "idle" && asking === messages.findLast(({ role }) => role === "user" || role === "assistant");
}
