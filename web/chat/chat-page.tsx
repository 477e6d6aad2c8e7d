import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import type { LiveChat } from "../../shared/chat/chat-updates.ts";
import type { App } from "../api/app.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { ViewCanvas } from "../canvas/view-canvas.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { ErrorState, Loaded, Loading } from "../ui/loading.tsx";
import { PageHeader } from "../ui/page-header.tsx";
import { ChangeReview, useReview } from "./change-review.tsx";
import { CHAT_LINK_CLASSES, ChatList } from "./chat-list.tsx";
import { Conversation } from "./conversation.tsx";
import { LiveChatLoader } from "./live-chat-loader.tsx";
import { NewChat } from "./new-chat.tsx";

export function ChatPage(): ReactNode {
  const { chatId } = useParams({ strict: false });
  const { build } = useSearch({ strict: false });
  const navigate = useNavigate();
  const list = (
    <ChatList
      empty={<p className="p-4 text-muted max-xl:hidden">Your chats will be listed here. Only you can see them.</p>}
      link={({ id }, content) => (
        <Link
          to="/chat/$chatId"
          params={{ chatId: id }}
          className={clsx(CHAT_LINK_CLASSES, "aria-[current=page]:bg-fill")}
        >
          {content}
        </Link>
      )}
    />
  );
  return (
    <>
      <PageHeader title="Chat">
        {chatId && <DeleteChat key={chatId} id={chatId} />}
        <Button asChild icon={Plus}>
          <Link to="/chat">New chat</Link>
        </Button>
      </PageHeader>
      <div className="flex min-h-0 flex-1">
        <div className="w-60 shrink-0 overflow-y-auto border-r max-xl:hidden">{list}</div>
        {chatId ? (
          <LiveChatLoader id={chatId}>{(chat) => <OpenChat chat={chat} />}</LiveChatLoader>
        ) : (
          <NewChat
            kind={build ? "build" : "plain"}
            about={{ build }}
            onStarted={(id) => navigate({ to: "/chat/$chatId", params: { chatId: id } })}
          >
            <div className="mx-auto w-full max-w-180 xl:hidden">{list}</div>
          </NewChat>
        )}
      </div>
    </>
  );
}

function DeleteChat({ id }: { id: string }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const [isAsking, setAsking] = useState(false);
  const remove = useMutation(
    trpc.chats.remove.mutationOptions({
      async onSuccess() {
        await queryClient.invalidateQueries(trpc.chats.list.pathFilter());
        await navigate({ to: "/chat", replace: true });
      },
    }),
  );
  return (
    <>
      <IconButton icon={Trash2} label="Delete this chat" onClick={() => setAsking(true)} />
      {isAsking && (
        <Dialog
          title="Delete this chat?"
          description="Its messages are gone for good. The Apps and versions that it made stay, and edited results stay on their runs."
          onClose={() => setAsking(false)}
          onSubmit={() => remove.mutate({ id })}
          submit={{ label: "Delete", variant: "danger", busy: remove.isPending, cancelLabel: "Keep it" }}
        />
      )}
    </>
  );
}

function OpenChat({ chat }: { chat: LiveChat }): ReactNode {
  const { shown, open, close } = useReview(chat);
  const appId = chat.kind === "artifact" ? null : chat.app_id;
  return (
    <>
      <div className={clsx("flex min-w-0 flex-1", appId && "lg:max-w-110 lg:border-r", shown && "max-lg:hidden")}>
        <Conversation chat={chat} onReview={open} />
      </div>
      {shown ? (
        <ChangeReview key={shown.id} chatId={chat.id} proposal={shown} onClose={close} className="flex-1" />
      ) : (
        appId && <AppPicture id={appId} chat={chat} />
      )}
    </>
  );
}

/** What the chat works on: the draft when it debugs a run of the draft, and otherwise the saved App. */
function AppPicture({ id, chat }: { id: string; chat: LiveChat }): ReactNode {
  const [selected, setSelected] = useState<string | null>(null);
  const [trpc, client] = [useTRPC(), useTRPCClient()];
  const saved = useQuery(trpc.apps.get.queryOptions({ id }));
  const runId = chat.kind === "debug" ? chat.execution_id : null;
  const approved = chat.proposals.filter(({ status }) => status === "approved").length;
  const draft = useQuery({
    queryKey: ["draft-of-chat", chat.id, approved],
    enabled: runId !== null && saved.data?.can.edit === true,
    gcTime: 0,
    async queryFn(): Promise<AppDefinition | null> {
      const isOfDraft = runId !== null && (await client.runs.get.query({ id: runId })).app_version === null;
      return isOfDraft ? (await client.drafts.get.query({ app_id: id })).definition : null;
    },
  });

  function draw(app: App): ReactNode {
    if (draft.isLoading) return <Loading />;
    if (draft.data === undefined && draft.error) return <ErrorState error={draft.error} onRetry={draft.refetch} />;
    return (
      <>
        <ViewCanvas
          key={app.version}
          label={`Stages of ${draft.data ? "the draft of " : ""}${app.name}`}
          definition={draft.data ?? app}
          marks={{}}
          selected={selected}
          onSelect={setSelected}
        />
        <span className="absolute top-3 left-3">
          <Badge>{draft.data ? "Draft" : `v${app.version}`}</Badge>
        </span>
      </>
    );
  }

  return (
    <div className="relative flex min-w-0 flex-1 max-lg:hidden">
      <Loaded query={saved}>{draw}</Loaded>
    </div>
  );
}
