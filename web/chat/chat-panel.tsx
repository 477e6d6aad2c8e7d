import { Link } from "@tanstack/react-router";
import { Plus, Sparkles, X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { createPortal } from "react-dom";
import type { LiveChat } from "../../shared/chat/chat-updates.ts";
import { useApp } from "../api/app.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { ChangeReview, useReview } from "./change-review.tsx";
import { CHAT_LINK_CLASSES, ChatList } from "./chat-list.tsx";
import { Conversation } from "./conversation.tsx";
import { LiveChatLoader } from "./live-chat-loader.tsx";
import { NewChat } from "./new-chat.tsx";
import { NEW_CHAT, useChatAddress } from "./use-chat-address.ts";

export interface Cover {
  /** The grid in which a proposal is laid over the App's tab. */
  grid: HTMLElement | null;
  onCover: (isCovered: boolean) => void;
}

export function ChatPanel({ chatId, ...cover }: { chatId: string } & Cover): ReactNode {
  const app = useApp();
  const [, open] = useChatAddress();
  return (
    <aside
      aria-label="Chat"
      className="z-10 col-start-1 row-start-1 flex min-h-0 min-w-0 flex-col bg-surface lg:col-start-2 lg:w-96 lg:border-l"
    >
      <div className="flex h-11 shrink-0 items-center gap-1 border-b pr-2 pl-4">
        <Sparkles size={15} className="mr-1 text-accent" />
        <h2 className="flex-1 font-semibold">Chat</h2>
        {chatId !== NEW_CHAT && <IconButton icon={Plus} label="New chat" onClick={() => open(NEW_CHAT)} />}
        <IconButton icon={X} label="Close the chat" onClick={() => open(undefined)} />
      </div>
      {chatId === NEW_CHAT ? (
        <NewChat kind="edit" about={{ app_id: app.id }} onStarted={open}>
          <ChatList
            appId={app.id}
            link={({ id }, content) => (
              <Link to="." search={(search) => ({ ...search, chat: id })} className={CHAT_LINK_CLASSES}>
                {content}
              </Link>
            )}
          />
        </NewChat>
      ) : (
        <LiveChatLoader id={chatId}>{(chat) => <OpenChat chat={chat} {...cover} />}</LiveChatLoader>
      )}
    </aside>
  );
}

function OpenChat({ chat, grid, onCover }: { chat: LiveChat } & Cover): ReactNode {
  const { shown, open, close } = useReview(chat);
  const { version } = useApp();
  const covers = shown !== undefined;
  useEffect(() => {
    onCover(covers);
    return () => onCover(false);
  }, [covers, onCover]);
  const review = shown && (
    <ChangeReview
      key={shown.id}
      chatId={chat.id}
      proposal={shown}
      version={version}
      onClose={close}
      className="z-20 col-start-1 row-start-1"
    />
  );
  return (
    <>
      <Conversation chat={chat} onReview={open} />
      {grid && createPortal(review, grid)}
    </>
  );
}
