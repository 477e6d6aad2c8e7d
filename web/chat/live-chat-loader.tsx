import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useEffect, useReducer, useRef } from "react";
import type { Chat } from "../../shared/chat/chat.ts";
import {
  applyUpdate,
  CHAT_NAMESPACE,
  type ChatClientEvents,
  type ChatServerEvents,
  type ChatUpdate,
  type LiveChat,
  toLiveChat,
} from "../../shared/chat/chat-updates.ts";
import { useSocket } from "../api/socket.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { Loaded } from "../ui/loading.tsx";

interface LiveChatLoaderProps {
  id: string;
  children: (chat: LiveChat) => ReactNode;
}

/** Reads a chat once, then follows it from the last row read. */
export function LiveChatLoader({ id, children }: LiveChatLoaderProps): ReactNode {
  const query = useQuery(useTRPC().chats.get.queryOptions({ id }, { staleTime: "static", gcTime: 0 }));
  return (
    <Loaded query={query}>
      {(chat) => (
        <Follower key={chat.id} first={chat}>
          {children}
        </Follower>
      )}
    </Loaded>
  );
}

function Follower({ first, children }: { first: Chat } & Pick<LiveChatLoaderProps, "children">): ReactNode {
  const socket = useSocket<ChatServerEvents, ChatClientEvents>(CHAT_NAMESPACE);
  const queryClient = useQueryClient();
  const trpc = useTRPC();
  const [chat, update] = useReducer(applyUpdate, first, toLiveChat);
  const seen = useRef(chat.seen);
  const { id: chat_id, status, title } = chat;

  useEffect(() => {
    const watch = (): void => void socket.emit("watch", { chat_id, after: seen.current }, () => undefined);
    function hear(news: ChatUpdate): void {
      if (news.chat_id !== chat_id) return;
      seen.current = Math.max(seen.current, news.rows.at(-1)?.seq ?? 0);
      update(news);
    }
    socket.on("connect", watch).on("update", hear);
    if (socket.connected) watch();
    return () => void socket.off("connect", watch).off("update", hear).emit("unwatch", { chat_id });
  }, [socket, chat_id]);

  // What a turn has saved shows in these once its status changes.
  useEffect(() => {
    for (const path of [trpc.chats.list, trpc.apps.get, trpc.runs.revisions]) {
      void queryClient.invalidateQueries(path.pathFilter());
    }
  }, [queryClient, trpc, status, title]);

  useRevisionsAfterClosing(chat);

  return children(chat);
}

/** A reply goes on when its chat is closed, and the run beside it must still come to show the edit. */
function useRevisionsAfterClosing({ id, kind, status }: LiveChat): void {
  const queryClient = useQueryClient();
  const trpc = useTRPC();
  const { chats } = useTRPCClient();
  const isEditing = kind === "artifact" && status === "working";
  useEffect(() => {
    if (!isEditing) return;
    async function refreshWhenAnswered(): Promise<void> {
      while ((await chats.get.query({ id, wait: 30 })).status === "working");
      await queryClient.invalidateQueries(trpc.runs.revisions.pathFilter());
    }
    // If the chat is deleted or the server is away, the run is read again when the window next has the focus.
    return () => void refreshWhenAnswered().catch(() => undefined);
  }, [chats, queryClient, trpc, id, isEditing]);
}
